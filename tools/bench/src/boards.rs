//! Published boards and their lengths.
use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use slidepdb_puzzle::Board;
use tempfile::NamedTempFile;

#[derive(Clone)]
pub struct Case {
    pub id: String,
    pub board: Board,
    /// 0 if none is published.
    pub length: usize,
    /// All columns, by name.
    pub columns: HashMap<String, String>,
}

impl Case {
    pub fn unsolved(id: String, board: Board) -> Self {
        Self { id, board, length: 0, columns: HashMap::new() }
    }

    /// Checks the `length` of a library call or another program, as `--expect` does for the command.
    pub fn check(&self, solver: &str, length: usize) -> Result<()> {
        ensure!(length == self.length, "{solver} gives {length} for board {}, not {}", self.id, self.length);
        Ok(())
    }

    pub fn tiles(&self, separator: &str) -> String {
        self.board.tiles().iter().map(u16::to_string).collect::<Vec<_>>().join(separator)
    }
}

pub fn read(path: &Path) -> Result<Vec<Case>> {
    let mut file = csv::Reader::from_path(path).with_context(|| format!("cannot read {}", path.display()))?;
    let case = |columns: HashMap<String, String>| {
        let column = |name: &str| columns.get(name).with_context(|| format!("{} has no column {name}", path.display()));
        Ok(Case {
            id: column("id")?.clone(),
            board: column("board")?.parse()?,
            length: column("length")?.parse()?,
            columns,
        })
    };
    file.deserialize().map(|columns| case(columns?)).collect()
}

pub fn with_ids(cases: Vec<Case>, ids: &[u32]) -> Vec<Case> {
    cases.into_iter().filter(|case| case.id.parse().is_ok_and(|id| ids.contains(&id))).collect()
}

pub fn csv_file(cases: &[Case]) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    writeln!(file, "id,board,length")?;
    for case in cases {
        let length = if case.length == 0 { String::new() } else { case.length.to_string() };
        writeln!(file, "{},{},{length}", case.id, case.tiles(" "))?;
    }
    Ok(file)
}
