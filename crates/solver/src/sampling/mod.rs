//! Samples of a search tree: for the potential that makes it smallest, and for its size.
mod fit;
mod pass;
mod tree;

pub(crate) use self::fit::Fit;
pub(crate) use self::tree::Sampler;
