//! A call's options, as the engine's request.
use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};
use slidepdb_engine::{Error, Limits, Named, Request, Result, Spelling, Storage, text};

use crate::host::Host;

static STORAGE: LazyLock<Arc<dyn Storage>> = LazyLock::new(|| Arc::new(Host));

/// The options that have not been taken yet.
pub struct Options(Map<String, Value>);

impl Options {
    pub fn new(options: &Value) -> Self {
        Self(options.as_object().cloned().unwrap_or_default())
    }

    /// What `parse` makes of the option `name`, which it gets as the command's flag would have it.
    pub fn take<T, E: Display>(&mut self, name: &str, parse: impl Fn(&str) -> Result<T, E>) -> Result<Option<T>> {
        let value = self.0.remove(name).filter(|value| !value.is_null());
        value
            .map(|value| parse(&as_text(&value)).map_err(|error| Error::request(error.to_string()).at(name)))
            .transpose()
    }

    pub fn is_set(&mut self, name: &str) -> Result<bool> {
        Ok(self.take(name, str::parse)?.unwrap_or(false))
    }

    /// Refuses any option that is left.
    pub fn finish(self, call: &str) -> Result<()> {
        let Some(name) = self.0.keys().next() else { return Ok(()) };
        let hint = if name.contains(char::is_uppercase) { "; names are written as time_limit is" } else { "" };
        Err(Error::request(format!("{call} has no option {name:?}{hint}")))
    }

    /// A request for the options that say which puzzle it is.
    pub fn puzzle(&mut self) -> Result<Request> {
        let mut request = Request::default();
        (request.spelling, request.storage) = (Spelling::Properties, Some(STORAGE.clone()));
        request.size = self.take("size", str::parse)?;
        let variant = &mut request.variant;
        for (name, numbers) in [
            ("blocked", &mut variant.blocked),
            ("fixed", &mut variant.fixed),
            ("horizontal", &mut variant.horizontal),
            ("vertical", &mut variant.vertical),
            ("depthwise", &mut variant.depthwise),
        ] {
            *numbers = self.take(name, text::parse_numbers)?.unwrap_or_default();
        }
        variant.wrap = self.is_set("wrap")?;
        let (goal, by_default) = (self.take("goal", str::parse::<String>)?, self.take("default_goal", str::parse)?);
        request.overrides_goals = goal.is_some();
        if let Some(goal) = goal.or(by_default) {
            request.set_goal(&goal).map_err(|error| error.at("goal"))?;
        }
        let metric = self.take("metric", Named::from_name)?;
        (request.metric, request.overrides_metrics) = (metric.unwrap_or_default(), metric.is_some());
        Ok(request)
    }

    /// Adds those that say what counts as the goal, and how moves are written.
    pub fn add_objective(&mut self, request: &mut Request) -> Result<()> {
        request.only = self.take("only", text::parse_numbers)?;
        request.groups = self.take("groups", str::parse)?;
        request.notation = self.take("moves", Named::from_name)?.unwrap_or_default();
        Ok(())
    }

    pub fn add_limits(&mut self, request: &mut Request) -> Result<()> {
        request.limits = Limits::default().time(self.take("time_limit", text::parse_seconds)?);
        request.memory = self.take("memory", text::parse_bytes)?;
        Ok(())
    }

    /// Adds those that both `solve` and `review` have.
    pub fn add_search(&mut self, request: &mut Request) -> Result<()> {
        self.add_objective(request)?;
        self.add_limits(request)?;
        request.limits.nodes = self.take("node_limit", str::parse)?;
        request.tables = self.take("tables", str::parse)?.into_iter().collect();
        (request.no_build, request.runs) = (self.is_set("no_build")?, self.is_set("runs")?);
        Ok(())
    }

    /// Adds those of `solve` alone.
    pub fn add_method(&mut self, request: &mut Request) -> Result<()> {
        request.algorithm = self.take("algorithm", Named::from_name)?;
        request.heuristic = self.take("heuristic", Named::from_name)?;
        request.kernel = self.take("kernel", Named::from_name)?.unwrap_or_default();
        request.within = self.take("within", str::parse)?;
        request.weight = self.take("weight", str::parse)?;
        request.beam_width = self.take("beam_width", str::parse)?;
        request.seed = self.take("seed", str::parse)?;
        request.stages = self.take("stages", str::parse)?;
        request.first_moves = self.is_set("first_moves")?;
        request.all_solutions = self.is_set("all_solutions")?;
        request.count_solutions = self.is_set("count_solutions")?;
        request.full_iteration = self.is_set("full_iteration")?;
        Ok(())
    }
}

/// A list has commas between its items, and a list of lists has slashes.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_array) { "/" } else { "," };
            items.iter().map(as_text).collect::<Vec<_>>().join(separator)
        }
        other => other.to_string(),
    }
}
