//! Building files, and the store that looks after them.
use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use slidepdb_pdb::{Builder, Compression, Encoding, Error, Kind, Pattern, Store, Table, TableSpec};
use slidepdb_puzzle::Goal;
use slidepdb_runtime::{Event, MemoryBudget, NoMemory, Observer, Silent};

fn builder(size: &str, tiles: &[u16], kind: Kind) -> Builder {
    let pattern = Pattern::new(&Goal::First.board(size.parse().unwrap()).unwrap(), tiles).unwrap();
    Builder::new(TableSpec::new(pattern, kind, kind.default_encoding()).unwrap())
}

fn small() -> Builder {
    builder("4x4", &[1, 2, 4, 5, 8], Kind::ZeroAware)
}

#[derive(Default)]
struct Log {
    notices: Mutex<String>,
    made: AtomicUsize,
    steps: AtomicUsize,
    cancel_after: Option<usize>,
}

impl Observer for Log {
    fn report(&self, event: Event<'_>) {
        match event {
            Event::Notice(notice) => self.notices.lock().unwrap().push_str(notice),
            Event::Making { .. } => _ = self.made.fetch_add(1, SeqCst),
            _ => _ = self.steps.fetch_add(1, SeqCst),
        }
    }

    fn is_cancelled(&self) -> bool {
        self.cancel_after.is_some_and(|steps| self.steps.load(SeqCst) >= steps)
    }
}

impl Log {
    fn noted(&self, words: &str) -> bool {
        self.notices.lock().unwrap().contains(words)
    }
}

fn damage(path: &Path) {
    let mut bytes = fs::read(path).unwrap();
    *bytes.last_mut().unwrap() ^= 4;
    fs::write(path, bytes).unwrap();
}

#[test]
fn the_bytes_are_the_same_on_any_threads_and_after_resuming() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.spdb");
    let classic = builder("4x4", &[3, 6, 7, 10, 11], Kind::Classic).compression(Compression::Zstd);
    for builder in [builder("4x4", &[1, 2, 4, 5, 8, 9], Kind::ZeroAware), classic] {
        let build_on = |threads, observer: &dyn Observer| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| builder.build_file(&path, observer))?;
            let bytes = fs::read(&path).unwrap();
            fs::remove_file(&path).unwrap();
            Ok::<_, Error>(bytes)
        };
        let whole = Log::default();
        let expected = build_on(1, &whole).unwrap();
        assert!([2, 7].iter().all(|&threads| build_on(threads, &Silent).unwrap() == expected));

        for layers in [1, 8, 5] {
            assert!(matches!(
                build_on(2, &Log { cancel_after: Some(layers), ..Log::default() }),
                Err(Error::Cancelled)
            ));
            assert!(!path.exists());
        }
        let resumed = Log::default();
        assert!(build_on(7, &resumed).unwrap() == expected && resumed.noted("going on from"));
        assert_eq!(resumed.steps.into_inner(), whole.steps.into_inner() - 14);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

        build_on(1, &Log { cancel_after: Some(9), ..Log::default() }).unwrap_err();
        damage(&folder.path().join("table.spdb.checkpoint"));
        let restarted = Log::default();
        assert!(build_on(1, &restarted).unwrap() == expected && restarted.noted("starting the build again"));
    }
}

#[test]
fn damaged_tables_are_rebuilt_with_a_notice() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    let path = store.table_path(store.table(&small(), &Silent).unwrap().spec());
    let (sound, log) = (fs::read(&path).unwrap(), Log::default());
    damage(&path);
    store.table(&small(), &log).unwrap();
    assert!(log.noted("rebuilding") && log.made.into_inner() == 1 && fs::read(&path).unwrap() == sound);

    let (other, log) = (builder("4x4", &[1, 2, 3], Kind::ZeroAware).build(&Silent).unwrap(), Log::default());
    other.save(&path, Compression::None, Default::default(), &Silent).unwrap();
    store.table(&small(), &log).unwrap();
    assert_eq!(log.made.into_inner(), 1, "a sound file under the wrong name is not used");
}

#[test]
fn move_words_are_right_and_are_made_again_if_damaged_or_of_another_table() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    let patterns = [("4x4", &[1, 2, 5, 6, 9, 10][..]), ("5x5", &[1, 7, 12]), ("2x6", &[2, 3, 5, 8]), ("3x3", &[4])];
    let tables = patterns.map(|(size, tiles)| builder(size, tiles, Kind::ZeroAware).build(&Silent).unwrap());
    let paths = tables.each_ref().map(|table| store.words_path(table.info()));
    for (table, path) in tables.iter().zip(&paths) {
        store.words(table, &Silent).unwrap();
        slidepdb_pdb::verify(path, &Silent).unwrap();
    }
    let (sound, log) = (fs::read(&paths[1]).unwrap(), Log::default());
    damage(&paths[1]);
    store.words(&tables[1], &log).unwrap();
    fs::rename(&paths[2], &paths[1]).unwrap();
    store.words(&tables[1], &log).unwrap();
    assert!(log.noted("rebuilding") && log.made.into_inner() == 2 && fs::read(&paths[1]).unwrap() == sound);
}

#[test]
fn a_table_that_many_need_is_built_once() {
    let (folder, log) = (tempfile::tempdir().unwrap(), Log::default());
    rayon::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|_| _ = Store::new(folder.path()).table(&small(), &log).unwrap());
        }
    });
    assert_eq!(log.made.into_inner(), 1);
}

#[test]
fn a_store_that_cannot_be_written_gives_what_it_has_and_makes_the_rest_in_memory() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    small().build_file(&store.table_path(small().spec()), &Silent).unwrap();
    // Permissions do not bind the superuser, but this stops anyone from taking a lock.
    fs::write(folder.path().join(".locks"), "").unwrap();
    let log = Log::default();
    store.table(&small(), &log).unwrap();
    assert_eq!(log.steps.load(SeqCst), 0);
    store.table(&builder("4x4", &[1, 2, 3], Kind::ZeroAware), &log).unwrap();
    assert!(log.noted("in memory") && store.entries().unwrap().len() == 1);
    assert!(matches!(store.build(&builder("3x3", &[1], Kind::Classic), &log), Err(Error::Io { .. })));
}

#[test]
fn replacing_or_removing_a_file_does_not_disturb_an_open_table() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    let table = store.table(&small(), &Silent).unwrap();
    builder("3x3", &[1], Kind::Classic).build_file(&store.table_path(table.spec()), &Silent).unwrap();
    assert!(store.remove(&store.entries().unwrap()[0]).unwrap());
    assert!(table.bytes() == small().build(&Silent).unwrap().bytes());
}

#[test]
fn a_compressed_file_is_unpacked_once_and_keeps_its_hash() {
    let (folder, log) = (tempfile::tempdir().unwrap(), Log::default());
    let (store, path) = (Store::new(folder.path().join("store")), folder.path().join("packed.spdb"));
    let packed = small().compression(Compression::Zstd).build_file(&path, &Silent).unwrap();
    for _ in 0..2 {
        let info = store.open_outside(&path, &log).unwrap().info().clone();
        assert!(
            info.compression() == Compression::None
                && info.hash() == packed.hash()
                && info.file_bytes() > packed.file_bytes()
        );
    }
    assert_eq!(log.made.load(SeqCst), 1);
    damage(&path);
    assert!(matches!(store.open_outside(&path, &log), Err(Error::Damaged { path: named, .. }) if named == path));
    assert!(Table::open(folder.path()).is_err());
}

#[test]
fn builds_that_cannot_fit_are_refused_with_figures() {
    let refused = small().within(MemoryBudget::new(Some(1000))).build(&Silent);
    assert!(
        matches!(refused, Err(Error::NoMemory(NoMemory { needed, available: 1000, .. })) if needed == small().plan().memory)
    );
    let huge = builder("5x5", &(1..=11).collect::<Vec<_>>(), Kind::ZeroAware);
    assert!(matches!(huge.build(&Silent), Err(Error::NoMemory { .. })));
    assert!(TableSpec::new(small().spec().pattern(), Kind::Classic, Encoding::Bit).is_err());
}
