//! The store's file of move pruning. It spares each process the seconds that the longest automata take to make.
use std::path::PathBuf;
use std::time::Duration;

use slidepdb_pdb::{Error, Store};
use slidepdb_puzzle::Size;
use slidepdb_runtime::{MemoryBudget, Observer};

use super::{Automaton, MAX_PRUNING, Pruning};

/// The move pruning that a store keeps for one size.
#[derive(Clone, Copy, Debug)]
pub struct StoredPruning {
    size: Size,
    length: usize,
}

impl StoredPruning {
    /// A little more than the size of its file, and of the automata in memory.
    pub const BYTES: u64 = 33_000_000;
    /// About how long it takes to make.
    pub const TIME: Duration = Duration::from_secs(7);

    /// What a store keeps for `size`. Only the 24-puzzle's searches are long enough to gain by any.
    pub fn of(size: Size) -> Option<Self> {
        (size.width() == 5 && size.height() == 5).then_some(Self { size, length: MAX_PRUNING })
    }

    /// The longest strings compared.
    pub fn length(self) -> usize {
        self.length
    }

    /// The most memory that making it takes.
    pub fn bytes_to_make(self) -> u64 {
        Pruning::bytes_for(self.size, self.length)
    }

    /// Its file in `store`.
    pub fn path_in(self, store: &Store) -> PathBuf {
        store.pruning_path(self.size, self.length)
    }

    /// Makes its file in `store`, if that is missing or damaged.
    ///
    /// # Errors
    /// It does not fit in `memory` or on the disk, the store cannot be written, or `observer` cancels it.
    pub fn add_to(self, store: &Store, memory: MemoryBudget, observer: &dyn Observer) -> Result<(), Error> {
        self.open(store, memory, observer).map(drop)
    }

    /// As [`add_to`](Self::add_to), and reads the file.
    pub(crate) fn open(self, store: &Store, memory: MemoryBudget, observer: &dyn Observer) -> Result<Pruning, Error> {
        let make = || Ok(numbers_of(&Pruning::within(self.size, self.length, memory, observer)?));
        store.pruning((self.size, self.length), Self::BYTES, observer, |numbers| self.read(numbers), make)?
    }

    /// The inverse of [`numbers_of`]. `None` unless the `numbers` are two automata, whose states all have a row.
    fn read(self, mut numbers: &[u32]) -> Option<Result<Pruning, Error>> {
        let mut automaton = || {
            let (&rows, starts) = (numbers.split_off_first()?, numbers.split_off(..self.size.cells())?);
            let next = numbers.split_off(..4 * rows as usize)?;
            let is_whole = starts.iter().chain(next).max()? >> 4 < rows;
            is_whole.then(|| Automaton::of_states(starts.to_vec(), next.as_chunks().0.iter().copied()))
        };
        let (forward, backward, length) = (automaton()?, automaton()?, self.length);
        numbers.is_empty().then(|| Ok(Pruning { length, forward: forward?, backward: backward? }))
    }
}

/// For each automaton: its count of rows, its first states and its transitions.
fn numbers_of(pruning: &Pruning) -> Vec<u32> {
    let of = |automaton: &Automaton| {
        [&[automaton.transitions().len() as u32 / 4], &automaton.starts[..], automaton.transitions()].concat()
    };
    [of(&pruning.forward), of(&pruning.backward)].concat()
}

#[cfg(test)]
mod tests {
    use slidepdb_runtime::Silent;

    use super::*;

    #[test]
    fn a_file_gives_the_automata_that_were_made_and_a_damaged_one_is_made_again() {
        let (folder, size) = (tempfile::tempdir().unwrap(), "4x3".parse().unwrap());
        let (store, stored) = (Store::new(folder.path()), StoredPruning { size, length: 9 });
        let made = numbers_of(&Pruning::new(size, 9));
        let open = |store: &Store| stored.open(store, MemoryBudget::default(), &Silent).map(|read| numbers_of(&read));
        let read_only = store.clone().building(false);
        assert!(matches!(open(&read_only), Err(Error::NotStored { .. })) && !stored.path_in(&store).exists());
        assert_eq!(open(&store).unwrap(), made);
        assert_eq!(open(&read_only).unwrap(), made);
        assert_eq!(store.entries().unwrap().len(), 1);

        let path = store.pruning_path(size, 9);
        let mut bytes = std::fs::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(&path, bytes).unwrap();
        assert!(open(&read_only).is_err());
        assert_eq!(open(&store).unwrap(), made);

        // A sound file of shorter strings, under this name.
        StoredPruning { size, length: 8 }.add_to(&store, MemoryBudget::default(), &Silent).unwrap();
        std::fs::rename(store.pruning_path(size, 8), &path).unwrap();
        assert_eq!(open(&store).unwrap(), made);
    }

    #[test]
    fn a_file_of_format_version_1_is_read() {
        let (folder, size) = (tempfile::tempdir().unwrap(), "3x2".parse().unwrap());
        let store = Store::new(folder.path()).building(false);
        let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1/pruning.spdm");
        std::fs::copy(fixture, store.pruning_path(size, 12)).unwrap();
        let read = StoredPruning { size, length: 12 }.open(&store, MemoryBudget::default(), &Silent).unwrap();
        assert_eq!(numbers_of(&read), numbers_of(&Pruning::new(size, 12)));
    }

    #[test]
    fn numbers_that_are_no_automata_are_refused() {
        let stored = StoredPruning { size: "3x3".parse().unwrap(), length: 8 };
        let numbers = numbers_of(&Pruning::new(stored.size, stored.length));
        assert!(stored.read(&numbers).is_some());
        assert!((0..numbers.len()).all(|len| stored.read(&numbers[..len]).is_none()));
        assert!(stored.read(&[&numbers[..], &[0]].concat()).is_none());
        assert!(stored.read(&[&numbers[..numbers.len() - 1], &[u32::MAX]].concat()).is_none());
    }
}
