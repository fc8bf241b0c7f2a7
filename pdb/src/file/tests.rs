use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::Path;

use slidepdb_puzzle::{Goal, Random};
use slidepdb_runtime::Silent;
use twox_hash::XxHash3_64;

use super::write::BlockWriter;
use super::*;
use crate::{Builder, Encoding, Error, Kind, Pattern, Table, TableSpec, verify};

fn tiny_table(kind: Kind, encoding: Encoding) -> Table {
    let pattern = Pattern::new(&Goal::First.board("3x2".parse().unwrap()).unwrap(), &[1, 2, 4]).unwrap();
    Builder::new(TableSpec::new(pattern, kind, encoding).unwrap()).build(&Silent).unwrap()
}

/// Writes `content` under the header of `table`, in blocks small enough that there are several.
fn write(out: impl Write + Seek, table: &Table, content: &[u8], compression: Compression) -> io::Result<FileInfo> {
    let mut writer = BlockWriter::new(out, FileInfo { compression, block_bytes: 10, ..table.info().clone() })?;
    writer.push(content, &Silent)?;
    writer.finish()
}

fn file_bytes(table: &Table, content: &[u8], compression: Compression) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    write(&mut out, table, content, compression).unwrap();
    out.into_inner()
}

fn every_form() -> impl Iterator<Item = (Table, Compression)> {
    let forms = <Encoding as strum::VariantArray>::VARIANTS
        .iter()
        .flat_map(|&encoding| [(encoding, Compression::None), (encoding, Compression::Zstd)]);
    forms.map(|(encoding, compression)| (tiny_table(Kind::ZeroAware, encoding), compression))
}

fn with_file<T>(bytes: &[u8], use_it: impl FnOnce(&Path) -> T) -> T {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    use_it(file.path())
}

fn is_refused(bytes: &[u8]) -> bool {
    with_file(bytes, |path| matches!(Table::open(path), Err(Error::Damaged { path: named, .. }) if named == path))
}

fn mend_header_checksum(bytes: &mut [u8], header_bytes: usize) {
    let checksum = XxHash3_64::oneshot(&bytes[..header_bytes - 8]);
    bytes[header_bytes - 8..header_bytes].copy_from_slice(&checksum.to_le_bytes());
}

fn header_bytes(file: &[u8]) -> usize {
    u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize
}

#[test]
fn every_flipped_bit_and_every_other_length_is_refused() {
    for (table, compression) in every_form() {
        let whole = file_bytes(&table, table.bytes(), compression);
        assert_eq!(with_file(&whole, Table::open).unwrap().bytes(), table.bytes());
        for bit in 0..8 * whole.len() {
            let mut flipped = whole.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(is_refused(&flipped), "bit {bit} of {table}, {compression}");
        }
        assert!((0..whole.len()).all(|length| is_refused(&whole[..length])));
        assert!(is_refused(&[&whole[..], &[0]].concat()));
    }
}

#[test]
fn blocks_cannot_change_places() {
    let table = tiny_table(Kind::ZeroAware, Encoding::Byte);
    let mut bytes = file_bytes(&table, table.bytes(), Compression::None);
    let (content, records) = (header_bytes(&bytes), 72 + 8 * table.info().histogram().len());
    bytes[content..content + 20].rotate_left(10);
    assert!(is_refused(&bytes));
    bytes[records..records + 48].rotate_left(24);
    mend_header_checksum(&mut bytes, content);
    assert!(is_refused(&bytes));
}

#[test]
fn a_later_version_is_refused_as_such() {
    let table = tiny_table(Kind::ZeroAware, Encoding::Bit);
    let mut bytes = file_bytes(&table, table.bytes(), Compression::None);
    bytes[8] = 2;
    let header = header_bytes(&bytes);
    mend_header_checksum(&mut bytes, header);
    with_file(&bytes, |path| {
        let message = Table::open(path).unwrap_err().to_string();
        assert!(
            message.contains("format version 2 is later") && message.contains(&*path.to_string_lossy()),
            "{message}"
        );
    });
}

#[test]
fn verify_refuses_wrong_values_under_correct_hashes() {
    let classic =
        [Encoding::Nibble, Encoding::Byte].map(|encoding| (tiny_table(Kind::Classic, encoding), Compression::None));
    for (table, compression) in every_form().chain(classic) {
        let verdict = |content: &[u8]| {
            with_file(&file_bytes(&table, content, compression), |path| {
                Table::open(path).expect("the hashes are right");
                verify(path, &Silent)
            })
        };
        verdict(table.bytes()).unwrap();
        assert!(matches!(verdict(&vec![0; table.bytes().len()]), Err(Error::Damaged { .. })));
        for entry in 0..table.info().entries() as usize {
            let (mut wrong, bit) = (table.bytes().to_vec(), entry * table.spec().encoding().bits());
            wrong[bit / 8] ^= 1 << (bit % 8);
            assert!(verdict(&wrong).unwrap_err().to_string().contains(&format!("entry {entry} ")));
        }
    }
}

/// What `verify` says of a file with right hashes.
fn verdict(info: &FileInfo, content: &[u8]) -> Result<(), String> {
    let mut out = Cursor::new(Vec::new());
    let mut writer = BlockWriter::new(&mut out, info.clone()).unwrap();
    writer.push(content, &Silent).and_then(|()| writer.finish()).unwrap();
    with_file(out.get_ref(), |path| verify(path, &Silent).map(drop).map_err(|error| error.to_string()))
}

#[test]
fn verify_refuses_a_wrong_histogram_and_a_wrong_move_word() {
    let table = tiny_table(Kind::ZeroAware, Encoding::Bit);
    let mut info = table.info().clone();
    info.histogram[3] += 1;
    assert!(verdict(&info, table.bytes()).unwrap_err().contains("histogram"));

    let file = include_bytes!("../../tests/formats/1/words.spdw");
    let (info, mut words) = (FileInfo::parse(Path::new("words"), file).unwrap(), file[header_bytes(file)..].to_vec());
    assert_eq!(verdict(&info, &words), Ok(()));
    // From the goal cells 0, 1 and 4, the second tile can go right.
    words[4 * (6 + 4)] ^= 1 << (4 + slidepdb_puzzle::Direction::Right as u32);
    assert!(verdict(&info, &words).unwrap_err().contains("move word 10"));
}

/// Takes `room` bytes and then fails, which leaves what a full disk or a kill would.
struct FailingDisk {
    file: Cursor<Vec<u8>>,
    room: usize,
}

impl Write for FailingDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.room == 0 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let taken = self.file.write(&bytes[..bytes.len().min(self.room)])?;
        self.room -= taken;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for FailingDisk {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

#[test]
fn a_write_that_ends_at_any_byte_leaves_no_table() {
    for (table, compression) in every_form() {
        let whole = file_bytes(&table, table.bytes(), compression);
        for room in 0..whole.len() + header_bytes(&whole) {
            let mut disk = FailingDisk { file: Cursor::default(), room };
            assert!(write(&mut disk, &table, table.bytes(), compression).is_err());
            assert!(*disk.file.get_ref() == whole || is_refused(disk.file.get_ref()), "{room} bytes of {table}");
        }
    }
}

#[test]
fn a_failed_write_keeps_the_old_file_and_leaves_nothing_else() {
    let (folder, table) = (tempfile::tempdir().unwrap(), tiny_table(Kind::ZeroAware, Encoding::Bit));
    let path = folder.path().join("table.spdb");
    table.save(&path, Compression::None, Default::default(), &Silent).unwrap();
    let other = tiny_table(Kind::Classic, Encoding::Byte);
    struct Cancelling;
    impl slidepdb_runtime::Observer for Cancelling {
        fn is_cancelled(&self) -> bool {
            true
        }
    }
    let result = other.save(&path, Compression::Zstd, Default::default(), &Cancelling);
    assert!(matches!(result, Err(Error::Cancelled)));
    assert_eq!(Table::open(&path).unwrap().spec(), table.spec());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

/// Random damage almost never gets past the checksum, so that is mended to reach the code behind it.
#[test]
fn fuzzed_headers_and_frames_never_claim_more_than_the_file_can_hold() {
    let mut random = Random::new(7);
    let mut accepted = 0;
    for (table, compression) in every_form() {
        let whole = file_bytes(&table, table.bytes(), compression);
        for _ in 0..20_000 {
            let mut bytes = whole.clone();
            for _ in 0..=random.below(3) {
                let reach = if random.below(2) == 0 { 72 } else { bytes.len() };
                let at = random.below(reach);
                bytes[at] = [0, 1, 255, bytes[at].wrapping_add(1), random.below(256) as u8][random.below(5)];
            }
            mend_header_checksum(&mut bytes, header_bytes(&whole));
            let Ok(info) = FileInfo::parse(Path::new("fuzzed"), &bytes) else { continue };
            let ratio = if info.compression == Compression::None { 1 } else { 1 << 15 };
            assert!(info.content_bytes <= ratio * bytes.len() as u64 && info.header_bytes() <= bytes.len());
            if let Ok(opened) = with_file(&bytes, Table::open) {
                assert_eq!(opened.bytes(), table.bytes());
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "the fuzzer must reach the block reader");
}

#[test]
fn frames_that_unpack_to_something_else_are_refused() {
    let table = tiny_table(Kind::ZeroAware, Encoding::Byte);
    let whole = file_bytes(&table, table.bytes(), Compression::Zstd);
    let info = FileInfo::parse(Path::new("whole"), &whole).unwrap();
    let (header, first_end) = (info.header_bytes(), info.header_bytes() + info.blocks[0].stored_bytes as usize);
    let mut random = Random::new(8);
    let bomb = zstd::bulk::compress(&vec![0; 100 << 20], 1).unwrap();
    let fuzzed = (0..2000).map(|_| {
        let mut frame = whole[header..first_end].to_vec();
        let at = random.below(frame.len());
        frame[at] ^= 1 + random.below(255) as u8;
        frame
    });
    for frame in fuzzed.chain([bomb]) {
        let mut info = info.clone();
        (info.blocks[0].stored_bytes, info.blocks[0].stored_hash) = (frame.len() as u64, header::block_hash(0, &frame));
        match with_file(&[&info.to_bytes(), &frame[..], &whole[first_end..]].concat(), Table::open) {
            Ok(opened) => assert_eq!(opened.bytes(), table.bytes()),
            Err(error) => assert!(error.to_string().contains("block 1 of"), "{error}"),
        }
    }
}
