//! Tables against a search that knows nothing of ranking, regions or blocks.
use std::collections::{HashMap, VecDeque};

use bitvec::prelude::*;
use slidepdb_pdb::{Builder, Compression, Encoding, Error, Kind, Partition, Pattern, TableSpec, View, verify};
use slidepdb_puzzle::{Board, Goal, Random, Size, Tile};
use slidepdb_runtime::Silent;

/// The pattern's cells and then the blank's.
type State = Vec<usize>;

fn state(board: &Board, tiles: &[Tile]) -> State {
    let cells = board.cells_of_tiles();
    tiles.iter().chain([&0]).map(|&tile| cells[usize::from(tile)]).collect()
}

/// Breadth-first search in which only the moves of `tiles` count.
fn distances(goal: &Board, tiles: &[Tile]) -> HashMap<State, usize> {
    let (mut distances, mut queue) = (HashMap::new(), VecDeque::from([(state(goal, tiles), 0)]));
    while let Some((state, distance)) = queue.pop_front() {
        if distances.contains_key(&state) {
            continue;
        }
        for (_, cell) in goal.size().neighbours(state[tiles.len()]) {
            let mut next = state.clone();
            if let Some(slot) = state.iter().position(|&other| other == cell) {
                next.swap(slot, tiles.len());
                queue.push_back((next, distance + 1));
            } else {
                next[tiles.len()] = cell;
                queue.push_front((next, distance));
            }
        }
        distances.insert(state, distance);
    }
    distances
}

const FORMS: [(Kind, Encoding); 5] = [
    (Kind::ZeroAware, Encoding::Bit),
    (Kind::ZeroAware, Encoding::Nibble),
    (Kind::ZeroAware, Encoding::Byte),
    (Kind::Classic, Encoding::Nibble),
    (Kind::Classic, Encoding::Byte),
];

#[test]
fn random_patterns_have_the_values_of_a_plain_search() {
    let (mut random, folder) = (Random::new(3), tempfile::tempdir().unwrap());
    let cases = [
        ("2x2", 3),
        ("3x2", 5),
        ("2x4", 6),
        ("4x2", 7),
        ("3x3", 7),
        ("3x3", 8),
        ("2x5", 5),
        ("4x3", 4),
        ("4x4", 3),
        ("12x2", 2),
        ("5x5", 1),
        ("5x5", 3),
    ];
    for (size, count) in cases {
        let first = Goal::First.board(size.parse().unwrap()).unwrap();
        let goal = random.board(&first);
        let tiles: Vec<Tile> = (1..=count).collect();
        let zero_aware = distances(&goal, &tiles);
        let mut classic: HashMap<&[usize], usize> = HashMap::new();
        for (state, &distance) in &zero_aware {
            classic.entry(&state[..tiles.len()]).and_modify(|least| *least = distance.min(*least)).or_insert(distance);
        }
        let view = View::new(Pattern::new(&goal, &tiles).unwrap(), &goal).unwrap().canonical(&goal);
        for (kind, encoding) in FORMS {
            let table = Builder::new(TableSpec::new(view.pattern(), kind, encoding).unwrap()).build(&Silent).unwrap();
            for _ in 0..300 {
                let board = random.board(&goal);
                let state = state(&board, &tiles);
                let expected = if kind == Kind::Classic { classic[&state[..tiles.len()]] } else { zero_aware[&state] };
                assert_eq!(table.value(&view, &board).unwrap(), expected, "{table}, {board}");
            }
            assert_eq!(table.info().entries(), table.spec().entries());
            table.save(&folder.path().join("table"), Compression::None, Default::default(), &Silent).unwrap();
            verify(&folder.path().join("table"), &Silent).unwrap();
        }
    }
}

/// The reference packer: each of `codes` in that many `bits`, the first lowest.
fn pack(codes: impl Iterator<Item = u8>, bits: usize) -> Vec<u8> {
    let mut packed = BitVec::<u8, Lsb0>::new();
    codes.for_each(|code| packed.extend_from_bitslice(&code.view_bits::<Lsb0>()[..bits]));
    packed.into_vec()
}

#[test]
fn the_builder_packs_entries_as_the_reference_packer_does() {
    for (size, count) in [("3x3", 3), ("3x3", 5), ("4x3", 4), ("4x4", 4)] {
        let goal = Goal::First.board(size.parse().unwrap()).unwrap();
        let pattern = Pattern::new(&goal, &(1..=count).collect::<Vec<_>>()).unwrap();
        let [bits, nibbles, bytes] = [Encoding::Bit, Encoding::Nibble, Encoding::Byte].map(|encoding| {
            Builder::new(TableSpec::new(pattern, Kind::ZeroAware, encoding).unwrap()).build(&Silent).unwrap()
        });
        let (entries, values) = (bytes.bytes().len(), bytes.bytes().iter());
        assert_eq!(
            bits.bytes().view_bits::<Lsb0>()[..entries],
            pack(values.map(|value| value >> 1), 1).view_bits::<Lsb0>()[..entries]
        );
        assert_eq!(nibbles.bytes(), pack((0..entries).map(|entry| nibbles.code(entry)), 4));
    }
}

#[test]
fn a_value_that_no_nibble_holds_is_refused() {
    let goal = Goal::First.board("5x2".parse().unwrap()).unwrap();
    let pattern = Pattern::new(&goal, &(1..=9).collect::<Vec<_>>()).unwrap();
    let built = Builder::new(TableSpec::new(pattern, Kind::ZeroAware, Encoding::Nibble).unwrap()).build(&Silent);
    assert!(matches!(built, Err(Error::TooLarge(message)) if message.contains("nibble")));
}

#[test]
fn partitions_cover_every_goal_with_the_promised_tables() {
    let entries = |name| -> Vec<u64> {
        let patterns = Partition::named(name).unwrap().all_patterns().into_iter();
        let mut entries: Vec<u64> = patterns
            .map(|pattern| TableSpec::new(pattern, Kind::ZeroAware, Encoding::Bit).unwrap().entries())
            .collect();
        entries.sort_unstable();
        entries
    };
    assert_eq!(entries("6-6-6-6"), [181_008_000; 7]);
    assert_eq!(entries("7-8"), [139_849_920, 139_849_920, 139_849_920, 139_849_920, 1_425_191_040]);

    let mut random = Random::new(5);
    for size in (2..=12).flat_map(|width| (2..=25 / width).map(move |height| Size::new(width, height).unwrap())) {
        for partition in Partition::ladder(size).unwrap() {
            assert_eq!(
                Partition::from_description(&partition.description()).unwrap().all_patterns(),
                partition.all_patterns()
            );
            let goal = random.board(&Goal::First.board(size).unwrap());
            for views in partition.views(&goal).unwrap() {
                let mut tiles: Vec<Tile> = views.iter().flat_map(View::tiles).copied().collect();
                tiles.sort_unstable();
                assert!(tiles.into_iter().eq(1..size.cells() as Tile), "{partition} on {goal}");
            }
        }
    }
}
