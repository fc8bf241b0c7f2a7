//! Which tables a goal can have, and which of them the work so far has paid for.
mod cache;
mod ladder;

pub(crate) use self::cache::{TableCache, Tables, View};
pub use self::ladder::tables_for;
pub(crate) use self::ladder::{MAX_LINE_LOOKUPS, MAX_SINGLE_TILE_LOOKUPS};
