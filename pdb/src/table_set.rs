//! One partition's tables, however the user names them.
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use slidepdb_puzzle::{Board, Size, Symmetry};
use slidepdb_runtime::{Durability, Observer, Replacement};

use crate::partition::check_disjoint;
use crate::{Error, Partition, Pattern, Store, Table, View};

/// In a folder that has a partition's tables for every goal, this file holds the partition's description.
const PARTITION_FILE: &str = "partition.txt";

/// The tables whose entries add up to one estimate: those of a partition, to be built as needed, or given ones.
#[derive(Clone, Debug)]
pub struct TableSet {
    partition: Option<Partition>,
    given: Vec<Arc<Table>>,
}

impl From<Partition> for TableSet {
    fn from(partition: Partition) -> Self {
        Self { partition: Some(partition), given: Vec::new() }
    }
}

impl TableSet {
    /// The sum of `tables`, which are for one goal.
    ///
    /// # Errors
    /// There are none, or two are for different sizes or overlap.
    pub fn from_tables(tables: Vec<impl Into<Arc<Table>>>) -> Result<Self, Error> {
        let tables: Vec<Arc<Table>> = tables.into_iter().map(Into::into).collect();
        let first = tables.first().ok_or_else(|| Error::BadRequest("no table was given".into()))?;
        let expected = first.spec().pattern().size();
        if let Some(other) = tables.iter().find(|table| table.spec().pattern().size() != expected) {
            return Err(Error::OtherSize { name: other.to_string(), found: other.spec().pattern().size(), expected });
        }
        let cells = |table: &Arc<Table>| table.spec().pattern().goal_cells().map(|cell| cell as u16).collect();
        let tiles: Vec<Vec<u16>> = tables.iter().map(cells).collect();
        check_disjoint(tables.iter().map(ToString::to_string).zip(tiles.iter().map(Vec::as_slice)))?;
        Ok(Self { partition: None, given: tables })
    }

    /// The sum of the table files at `paths`. Compressed ones are unpacked into `store`, or without one into memory.
    ///
    /// # Errors
    /// As for [`Table::open`] and [`from_tables`](Self::from_tables).
    pub fn open_files(paths: &[PathBuf], store: Option<&Store>, observer: &dyn Observer) -> Result<Self, Error> {
        Self::from_tables(open_all(paths, store, observer)?)
    }

    /// The partition in `folder`: the sum of its `.spdb` files, unless it is [marked](Self::mark_folder).
    ///
    /// # Errors
    /// As for [`open_files`](Self::open_files), or the folder holds no table.
    pub fn open_folder(folder: &Path, store: Option<&Store>, observer: &dyn Observer) -> Result<Self, Error> {
        let paths = table_files(folder)?;
        if paths.is_empty() {
            return Err(Error::damaged(folder, "the folder holds no .spdb file"));
        }
        let mark = folder.join(PARTITION_FILE);
        if !mark.exists() {
            return Self::open_files(&paths, store, observer);
        }
        let partition = Partition::from_description(&fs::read_to_string(&mark).map_err(Error::io(&mark))?);
        let partition = partition.ok_or_else(|| Error::damaged(&mark, "it describes no partition"))?;
        let given = open_all(&paths, store, observer)?.into_iter().map(Arc::new).collect();
        Ok(Self { partition: Some(partition), given })
    }

    /// Notes in `folder` that its tables are [all those](Partition::all_patterns) of `partition`, not one sum.
    ///
    /// # Errors
    /// The folder cannot be written.
    pub fn mark_folder(folder: &Path, partition: &Partition) -> Result<(), Error> {
        let mark = folder.join(PARTITION_FILE);
        let replacement = Replacement::new(&mark).map_err(Error::io(&mark))?;
        let written = writeln!(replacement.file(), "{}", partition.description());
        written.and_then(|()| replacement.commit(Durability::Synced)).map_err(Error::io(&mark))
    }

    /// The files that [`open_folder`](Self::open_folder) reads.
    pub fn files_in(folder: &Path) -> Vec<PathBuf> {
        let mark = Some(folder.join(PARTITION_FILE)).filter(|mark| mark.exists());
        table_files(folder).into_iter().flatten().chain(mark).collect()
    }

    /// The size of its boards.
    pub fn size(&self) -> Size {
        self.partition.as_ref().map_or_else(|| self.given[0].spec().pattern().size(), Partition::size)
    }

    /// The partition that it has or builds tables for, unless it is just the sum of given ones.
    pub fn partition(&self) -> Option<&Partition> {
        self.partition.as_ref()
    }

    /// The tables that came with it.
    pub fn given(&self) -> &[Arc<Table>] {
        &self.given
    }

    /// The memory that the tables that came with it take.
    pub fn given_bytes(&self) -> u64 {
        self.given.iter().map(|table| table.bytes().len() as u64).sum()
    }

    /// What tells it from other sets, wherever its files are: its patterns, and its given tables' hashes.
    pub fn identity(&self) -> String {
        let mut hashes: Vec<String> = self.given.iter().map(|table| format!("{:016x}", table.info().hash())).collect();
        hashes.sort();
        self.partition.iter().map(Partition::description).chain(hashes).collect::<Vec<_>>().join(" ")
    }

    /// The given table that `view` reads, if there is one.
    pub fn table_for(&self, view: &View) -> Option<&Arc<Table>> {
        self.given.iter().find(|table| table.spec().pattern() == view.pattern())
    }

    /// The ways to lay the tables over `goal`, each a view per table: first the plain one, then its reflections.
    ///
    /// # Errors
    /// The tables are for another size, or cannot be turned to have their blank where `goal` has it.
    pub fn views(&self, goal: &Board) -> Result<Vec<Vec<View>>, Error> {
        if let Some(partition) = &self.partition {
            let canonical = |views: Vec<View>| views.iter().map(|view| view.canonical(goal)).collect();
            return Ok(partition.views(goal)?.into_iter().map(canonical).collect());
        }
        let found = self.size();
        if found != goal.size() {
            return Err(Error::OtherSize { name: self.given[0].to_string(), found, expected: goal.size() });
        }
        let mut layings: Vec<Vec<View>> = Vec::new();
        for symmetry in Symmetry::all(found) {
            let views: Option<Vec<View>> =
                self.given.iter().map(|table| View::turned(table.spec().pattern(), goal, symmetry)).collect();
            layings.extend(views.filter(|views| !layings.iter().any(|known| View::same_tiles(known, views))));
        }
        if layings.is_empty() { Err(Error::OtherGoal { name: self.to_string() }) } else { Ok(layings) }
    }

    /// As [`views`](Self::views), with a pattern of its own for each tile that is left over. Such a table holds the
    /// tile's Manhattan distance.
    ///
    /// # Errors
    /// As for [`views`](Self::views).
    pub fn covering_views(&self, goal: &Board) -> Result<Vec<Vec<View>>, Error> {
        let mut layings = self.views(goal)?;
        for views in &mut layings {
            for tile in 1..goal.size().cells() as u16 {
                if !views.iter().any(|view| view.tiles().contains(&tile)) {
                    views.extend(View::new(Pattern::new(goal, &[tile])?, goal));
                }
            }
        }
        Ok(layings)
    }
}

fn table_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let listing = fs::read_dir(folder).and_then(|files| files.map(|file| Ok(file?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(Error::io(folder))?;
    // Copying through other systems leaves hidden companions such as `._table.spdb`.
    paths.retain(|path| {
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !hidden && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spdb"))
    });
    paths.sort();
    Ok(paths)
}

fn open_all(paths: &[PathBuf], store: Option<&Store>, observer: &dyn Observer) -> Result<Vec<Table>, Error> {
    paths
        .iter()
        .map(|path| store.map_or_else(|| Table::open(path), |store| store.open_outside(path, observer)))
        .collect()
}

/// The partition's name, or the tables' names.
impl fmt::Display for TableSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.partition {
            Some(partition) => partition.fmt(f),
            None => f.write_str(&self.given.iter().map(ToString::to_string).collect::<Vec<_>>().join(" + ")),
        }
    }
}
