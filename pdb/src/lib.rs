//! Builds, stores and reads additive pattern databases for sliding-tile puzzles.
//!
//! ```
//! use slidepdb_pdb::{Builder, Encoding, Kind, Pattern, Silent, TableSpec, View};
//! use slidepdb_puzzle::{Board, Goal};
//!
//! let board: Board = "7 2 4/5 0 6/8 3 1".parse()?;
//! let goal = Goal::First.board(board.size())?;
//! let pattern = Pattern::new(&goal, &[1, 2, 3, 4, 5, 6, 7, 8])?;
//! let table = Builder::new(TableSpec::new(pattern, Kind::ZeroAware, Encoding::Bit)?).build(&Silent)?;
//! assert_eq!(table.value(&View::new(pattern, &goal).unwrap(), &board)?, 26);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
mod build;
mod by_order;
mod cells;
mod error;
mod estimator;
mod file;
mod lossy;
mod machine;
mod move_graph;
mod non_additive;
mod observer;
mod order;
mod partition;
mod pattern;
mod ranking;
mod spec;
mod store;
mod table;
mod table_set;
mod verify;
mod view;
mod words;

pub use build::{BuildPlan, Builder};
pub use error::Error;
pub use estimator::{Estimator, Lookups, PatternValue};
pub use file::{Compression, Content, FileInfo};
pub use lossy::{Loss, Merging};
pub use non_additive::Abstraction;
pub use observer::{Event, Observer, Silent};
pub use partition::Partition;
pub use pattern::{MAX_CELLS, MAX_TILES, Pattern};
pub use spec::{Encoding, Kind, TableSpec};
pub use store::{Store, StoreEntry};
pub use table::Table;
pub use table_set::TableSet;
pub use verify::verify;
pub use view::View;

/// What the other slidepdb crates share with this one. Like the methods that are hidden from these pages, it may change
/// in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::by_order::ByOrder;
    pub use crate::file::replacement::{folder_of, link_target};
    pub use crate::file::{Array, Buffer, Durability, Replacement};
    pub use crate::machine::MemoryBudget;
    pub use crate::move_graph::{MAX_WORD_TILES, MoveGraph, SetMoves, TileMove};
    pub use crate::non_additive::{ByLines, KeyMap, NonAdditiveTable};
    pub use crate::observer::check_cancelled;
    pub use crate::order::NO_CELL;
    pub use crate::partition::goal_with_blank_at;
    pub use crate::ranking::SmallRanking;
    pub use crate::store::open_tables;
    pub use crate::table::Placement;
    pub use crate::words::MoveWords;
}
