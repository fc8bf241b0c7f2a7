//! Measuring heuristics, predicting searches, finding partitions and drawing samples.
mod benchmark;
mod partitions;
mod predict;
mod quality;
mod sample;
mod study;
mod sweep;

pub use self::benchmark::{Benchmark, BenchmarkRow, BenchmarkRun};
pub use self::partitions::{PartitionsRequest, Ranking};
pub use self::predict::{MeanExpansions, Prediction};
pub use self::quality::QualityRequest;
pub use self::sample::{SampleRequest, SampleSummary};
pub use self::study::{StudyRequest, StudyRow};
