//! The arguments that several commands share. Each group fills in its part of the engine's request.
mod boards;
mod method;
mod study;
mod tables;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use slidepdb_engine::{Named, Request, Spelling, defaults, text};

pub use self::boards::{
    GoalArgument, InputArguments, LengthArguments, MetricArgument, ObjectiveArguments, PuzzleArguments,
    SolutionArguments,
};
pub use self::method::{MethodArguments, ReviewArguments};
pub use self::study::{SamplingArguments, StudyArguments};
pub use self::tables::TableArguments;

/// A request with every default, whose messages name flags.
pub fn new_request() -> Request {
    let mut request = Request::default();
    request.spelling = Spelling::Flags;
    request
}

/// Takes the names of `T`, which the help lists. The argument must also set `ignore_case`.
pub fn choice<T: Named>() -> impl TypedValueParser<Value = T> {
    let values = T::all().iter().map(|value| PossibleValue::new(value.name()).help(value.description()));
    PossibleValuesParser::new(values).try_map(|name| T::from_name(&name))
}

#[derive(clap::Args)]
pub struct MemoryArgument {
    /// The most memory to use, such as 1G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = text::parse_bytes)]
    pub memory: Option<u64>,
}

/// Takes the length of a random walk.
pub fn walk_parser() -> clap::builder::RangedU64ValueParser<usize> {
    (..=defaults::MAX_WALK as u64).into()
}

/// Takes a number of sampled boards, of which an interval needs two.
pub fn samples_parser() -> clap::builder::RangedU64ValueParser<usize> {
    (2..=u64::from(u32::MAX)).into()
}
