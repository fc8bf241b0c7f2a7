//! How much a study samples and solves.
use std::path::PathBuf;

use slidepdb_engine::{Request, StudyRequest, defaults};

use super::{MemoryArgument, samples_parser, walk_parser};

#[derive(clap::Args)]
pub struct StudyArguments {
    #[command(flatten)]
    pub sampling: SamplingArguments,
    /// The seed of the random boards [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    memory: MemoryArgument,
}

/// What a study has that a search has not.
#[derive(clap::Args)]
pub struct SamplingArguments {
    #[arg(long, value_name = "N", value_parser = samples_parser())]
    #[arg(help = format!("The boards whose values are sampled [default: {}]", defaults::SAMPLES))]
    samples: Option<usize>,
    /// Solve this many random boards by plain IDA* with each heuristic
    #[arg(long, value_name = "N")]
    solve: Option<usize>,
    /// Walk this many random moves from the goal for each of those, in place of drawing it uniformly
    #[arg(long, value_name = "MOVES", value_parser = walk_parser())]
    walk: Option<usize>,
    #[arg(long, value_name = "N")]
    #[arg(help = format!(
        "Predict the cost of a heuristic that would expand more nodes than this [default: {}]",
        defaults::BUDGET
    ))]
    budget: Option<u64>,
    /// Also draw the results
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
}

impl StudyArguments {
    /// Adds the seed and the memory to `request`, and returns the rest.
    pub fn add_to(&self, request: &mut Request) -> StudyRequest {
        (request.seed, request.memory) = (self.seed, self.memory.memory);
        self.sampling.study()
    }
}

impl SamplingArguments {
    pub fn study(&self) -> StudyRequest {
        let mut study = StudyRequest::default();
        (study.samples, study.solve, study.walk, study.budget) = (self.samples, self.solve, self.walk, self.budget);
        study
    }

    /// The flags that were given for sampling and solving.
    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        let given = [self.samples.is_some(), self.solve.is_some(), self.walk.is_some(), self.budget.is_some()];
        ["--samples", "--solve", "--walk", "--budget"]
            .into_iter()
            .zip(given)
            .filter_map(|(flag, is_given)| is_given.then_some(flag))
    }
}
