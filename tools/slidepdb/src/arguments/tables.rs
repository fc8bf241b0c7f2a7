//! Which tables, and how they are read.
use std::path::PathBuf;

use slidepdb_engine::{Kind, Request};

#[derive(clap::Args)]
pub struct TableArguments {
    /// A partition's name, tile lists such as 1-5/6-11, a .toml file of partitions, a folder, or a table file. Table
    /// files add up to one partition, and the maximum over partitions is taken
    #[arg(long, value_name = "T")]
    tables: Vec<PathBuf>,
    /// Build nothing in the store, and make do with what is there; --time-limit then bounds all the work
    #[arg(long)]
    no_build: bool,
    /// The kind of tables to build: zero-aware or classic
    #[arg(long, default_value_t, help_heading = "Research")]
    kind: Kind,
    /// Do not read the tables on the reflected board too
    #[arg(long, help_heading = "Research")]
    no_reflection: bool,
    /// Also estimate the way from the goal to the board
    #[arg(long, help_heading = "Research")]
    dual: bool,
}

impl TableArguments {
    pub fn add_to(&self, request: &mut Request) {
        request.tables.extend_from_slice(&self.tables);
        request.no_build = self.no_build;
        (request.kind, request.no_reflection, request.dual) = (self.kind, self.no_reflection, self.dual);
    }
}
