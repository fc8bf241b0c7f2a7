//! What a trace says about its steps and nodes, in the terms of its algorithm.
use slidepdb_classic::{Action, Algorithm, Fate, Ties, TraceStep};

use super::{Iteration, Node, Trace};

/// A step's action, as a name for programs and in words for people.
pub(super) fn action(step: &TraceStep) -> (&'static str, &'static str) {
    match step.action {
        Action::Expand => ("expand", "is expanded"),
        Action::Goal => ("goal", "is the goal"),
        Action::Leave => ("leave", "is at the depth limit"),
        Action::Discard => ("discard", "cannot beat the best solution, nor can the rest of OPEN"),
        _ => ("stop", "is where a limit ends the search"),
    }
}

impl Trace {
    /// A child's fate, as a name for programs and in words for people.
    pub(super) fn fate(&self, fate: Fate) -> (&'static str, String) {
        let is_iterative = !self.iterations.is_empty();
        match fate {
            Fate::Known if is_iterative => ("known", "dropped, on its own path".into()),
            Fate::Known => ("known", "dropped, reached before".into()),
            Fate::Replaced(other) => ("replaced", format!("into OPEN, in place of #{other}")),
            Fate::Reopened(other) => ("reopened", format!("into OPEN, and #{other} leaves CLOSED")),
            Fate::Cut if is_iterative => ("cut", "cut, f is above the bound".into()),
            Fate::Cut => ("cut", "cut, cannot beat the best solution".into()),
            Fate::Best => ("best", "the best solution so far".into()),
            _ => ("opened", "into OPEN".into()),
        }
    }

    /// What `f` is made of, if the algorithm has a heuristic. `g` and `h` are names or values.
    pub(super) fn formula(&self, g: impl ToString, h: impl ToString) -> Option<String> {
        let (g, h) = (g.to_string(), h.to_string());
        self.algorithm.is_informed().then(|| match self.algorithm {
            Algorithm::Greedy => h,
            Algorithm::WeightedAStar => format!("{g} + {} × {h}", self.weight),
            Algorithm::WeightedIdaStar => format!("{g} + ⌊{} × {h}⌋", self.weight),
            _ => format!("{g} + {h}"),
        })
    }

    /// Why `step` takes the first node of `open`.
    pub(super) fn why(&self, step: usize, open: &[usize]) -> String {
        let number = self.steps[step].node;
        let Node { g, h, parent, .. } = self.nodes[number];
        let Some(parent) = parent else { return self.why_the_start(step) };
        let sum = || {
            let [names, values] = [self.formula("g", "h"), self.formula(g, h)].map(Option::unwrap_or_default);
            format!("{names} = {values} = {}", self.f(number))
        };
        let on_top = || {
            if self.steps[step - 1].node == parent {
                format!("#{number} is on top of the stack OPEN, as the search goes deeper from #{parent}")
            } else {
                format!("#{number} is on top of the stack OPEN, as the search backs up to #{parent}")
            }
        };
        let bound = self.steps[step].bound.unwrap_or_default();
        match self.algorithm {
            Algorithm::BreadthFirst => {
                format!("#{number} has waited longest in the queue OPEN, so its depth, {g}, is the least there.")
            }
            Algorithm::DepthFirst => format!("{}.", on_top()),
            Algorithm::IterativeDeepening => format!("{}, and its depth is {g} of at most {bound}.", on_top()),
            Algorithm::IdaStar | Algorithm::WeightedIdaStar => {
                format!("{}, and its f = {} is within the bound {bound}.", on_top(), sum())
            }
            Algorithm::Greedy => format!("#{number} has the lowest estimate in OPEN, h = {h}{}.", self.tie(open)),
            Algorithm::BranchAndBound => {
                let before = &self.nodes[..self.steps[step].children.start];
                let best = match before.iter().rfind(|node| node.fate == Fate::Best) {
                    Some(best) => format!("the best solution so far has length {}", best.g),
                    None => "no solution is known yet".into(),
                };
                format!("#{number} has the lowest f in OPEN, {}{}; {best}.", sum(), self.tie(open))
            }
            _ => format!("#{number} has the lowest f in OPEN, {}{}.", sum(), self.tie(open)),
        }
    }

    fn why_the_start(&self, step: usize) -> String {
        let number = self.steps[step].node;
        let Some(place) = self.iteration_of(step).filter(|&place| place > 0) else {
            return format!("#{number} is the start, and the only node in OPEN.");
        };
        let Iteration { bound, raised_by, .. } = self.iterations[place];
        let (before, again) = (self.iterations[place - 1].bound, format!("#{number} is the start again"));
        match raised_by {
            Some(cut) => format!(
                "{again}: no goal was within the bound {before}, so the search begins anew with the lowest f that was \
                 cut, the {bound} of #{cut}."
            ),
            None => format!("{again}: no goal was within depth {before}, so the search begins anew to depth {bound}."),
        }
    }

    /// What has put the first node of `open` before the others with its `f`, as a clause. It is empty without a tie.
    fn tie(&self, open: &[usize]) -> String {
        let first = &self.nodes[open[0]];
        let tied = || open.iter().map(|&number| &self.nodes[number]).take_while(|node| node.f == first.f);
        let (count, with_its_h) = (tied().count(), tied().filter(|node| node.h == first.h).count());
        let end = if self.ties == Ties::HighH { "highest" } else { "lowest" };
        let rule = match self.ties {
            _ if count == 1 => return String::new(),
            Ties::Newest => "is the newest".into(),
            Ties::LowH | Ties::HighH if with_its_h == 1 => format!("has the {end} h"),
            Ties::LowH | Ties::HighH if with_its_h < count => format!("is the oldest with the {end} h"),
            _ => "is the oldest".into(),
        };
        format!("; of the {count} nodes that tie, it {rule}")
    }
}
