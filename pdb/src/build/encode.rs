//! Turns a finished search into a table's packed entries.
use std::ops::Range;

use multiversion::multiversion;
use rayon::prelude::*;
use slidepdb_runtime::{Buffer, Observer, check_cancelled};

use super::block::{Chunk, WORD_BITS, pack_low_bits};
use super::search::Search;
use crate::by_order::transpose;
use crate::cells::{Cells, members};
use crate::order::orders;
use crate::{Encoding, Error, Kind, Pattern, TableSpec, ranking::Ranking};

pub(super) const UNREACHABLE: u8 = u8::MAX;
/// About how many entries one parallel task encodes.
const TASK_ENTRIES: usize = 1 << 18;

type Histogram = [u64; 256];

/// The entries of one set that share a block of the table: the minimum over `nodes`.
struct Source {
    set: Cells,
    nodes: Range<u32>,
}

/// The packed entries and their histogram.
pub(super) fn encode(
    spec: TableSpec,
    ranking: &Ranking,
    search: &Search,
    observer: &dyn Observer,
) -> Result<(Buffer, Vec<u64>), Error> {
    if spec.encoding() == Encoding::Bit && ranking.orders.is_multiple_of(8) {
        return Ok((encode_bits(spec, ranking, search, observer)?, search.histogram.clone()));
    }
    let mut sources = Vec::new();
    for set in ranking.sets() {
        let nodes = ranking.nodes(set);
        let nodes = nodes.start as u32..nodes.end as u32;
        match spec.kind() {
            Kind::ZeroAware => sources.extend(nodes.map(|node| Source { set, nodes: node..node + 1 })),
            Kind::Classic => sources.push(Source { set, nodes }),
        }
    }
    let (block_entries, bits) = (search.layout.positions.len(), spec.encoding().bits());
    let mut packed = Buffer::zeroed((sources.len() * block_entries * bits).div_ceil(8))?;
    // A task starts on a whole byte. Blocks of four tiles or more are whole bytes by themselves.
    let task_blocks = TASK_ENTRIES.div_ceil(block_entries).next_multiple_of(if block_entries % 8 == 0 { 1 } else { 8 });
    let tasks = packed.par_chunks_mut(task_blocks * block_entries * bits / 8).zip(sources.par_chunks(task_blocks));
    let counts = tasks
        .map(|(packed, sources)| {
            check_cancelled(observer)?;
            encode_blocks(spec, ranking, search, sources, packed)
        })
        .try_reduce(|| [0; 256], |left, right| Ok(std::array::from_fn(|value| left[value] + right[value])))?;
    let histogram = match spec.kind() {
        Kind::ZeroAware => search.histogram.clone(),
        Kind::Classic => {
            let values =
                counts[..usize::from(UNREACHABLE)].iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
            counts[..values].to_vec()
        }
    };
    Ok((packed, histogram))
}

/// A bit table whose nodes are whole bytes. Its bits only change places, so 64 nodes at a time are turned on their
/// side, have their rows sorted by order, and are turned back.
fn encode_bits(spec: TableSpec, ranking: &Ranking, search: &Search, observer: &dyn Observer) -> Result<Buffer, Error> {
    let parity = |set| ranking.grid.parity(set, spec.pattern().cells);
    let parities: Vec<usize> = ranking.sets().flat_map(|set| ranking.nodes(set).map(move |_| parity(set))).collect();
    let (node_bytes, words) = (ranking.orders / 8, search.layout.chunks * size_of::<Chunk>() / 8);
    let mut packed = Buffer::zeroed(parities.len() * node_bytes)?;
    let groups =
        packed.par_chunks_mut(64 * node_bytes).zip(parities.par_chunks(64)).zip(search.graph.places.par_chunks(64));
    groups.try_for_each_init(
        || vec![[0; 64]; words],
        |by_position, ((packed, parities), places)| {
            for (node, (&parity, &place)) in parities.iter().zip(places).enumerate() {
                let (reached, plane) = search.blocks(parity, place as usize);
                let (reached, plane): (&[u64], &[u64]) = (bytemuck::cast_slice(reached), bytemuck::cast_slice(plane));
                by_position
                    .iter_mut()
                    .zip(reached.iter().zip(plane))
                    .for_each(|(square, (reached, plane))| square[node] = plane | !reached);
            }
            sort_rows(by_position, &search.layout.positions, packed);
            check_cancelled(observer)
        },
    )?;
    Ok(packed)
}

/// `squares` have a word for each node of `packed`, with a bit for each of 64 positions.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn sort_rows(squares: &mut [[u64; 64]], positions: &[u32], packed: &mut [u8]) {
    for square in &mut *squares {
        transpose(square);
    }
    for (word, some_positions) in positions.chunks(64).enumerate() {
        let mut square = [0; 64];
        square
            .iter_mut()
            .zip(some_positions)
            .for_each(|(row, &position)| *row = squares.as_flattened()[position as usize]);
        transpose(&mut square);
        for (node, bits) in packed.chunks_exact_mut(positions.len() / 8).zip(square) {
            match node[8 * word..].first_chunk_mut() {
                Some(bytes) => *bytes = bits.to_le_bytes(),
                None => node[8 * word..].copy_from_slice(&bits.to_le_bytes()[..some_positions.len() / 8]),
            }
        }
    }
}

/// Fills `packed`, and counts the values of a classic table.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn encode_blocks(
    spec: TableSpec,
    ranking: &Ranking,
    search: &Search,
    sources: &[Source],
    packed: &mut [u8],
) -> Result<Histogram, Error> {
    let positions = &search.layout.positions;
    let mut counts = [0; 256];
    let mut codes = vec![0; packed.len() * 8 / spec.encoding().bits()];
    let mut by_position = vec![[0; WORD_BITS]; search.layout.chunks * size_of::<Chunk>() / 2];
    for (source, values) in sources.iter().zip(codes.chunks_mut(positions.len())) {
        let parity = ranking.grid.parity(source.set, spec.pattern().cells);
        by_position.fill([UNREACHABLE; WORD_BITS]);
        for node in source.nodes.clone() {
            let (reached, planes) = search.blocks(parity, search.graph.places[node as usize] as usize);
            lower_to_node(parity, reached.as_flattened(), planes.as_flattened(), &mut by_position);
        }
        let by_position = by_position.as_flattened();
        values.iter_mut().zip(positions).for_each(|(value, &position)| *value = by_position[position as usize]);
        if spec.kind() == Kind::Classic {
            values.iter().for_each(|&value| counts[usize::from(value)] += 1);
        }
        if spec.encoding() == Encoding::Nibble {
            halve_excess(spec.pattern(), source.set, values)?;
        }
    }
    match spec.encoding() {
        Encoding::Bit => {
            for (byte, values) in packed.iter_mut().zip(codes.as_chunks().0) {
                *byte = pack_low_bits(u64::from_le_bytes(*values) >> 1);
            }
        }
        Encoding::Nibble => {
            packed.iter_mut().zip(codes.as_chunks().0).for_each(|(byte, [low, high])| *byte = low | high << 4)
        }
        Encoding::Byte => packed.copy_from_slice(&codes),
    }
    Ok(counts)
}

/// Lowers each of `values` to the node's value at that position, as far as the planes hold it.
#[inline(always)]
fn lower_to_node(parity: usize, reached: &[u16], planes: &[u16], values: &mut [[u8; WORD_BITS]]) {
    let has = |word: u16, bit: usize| word & 1 << bit != 0;
    for (word, values) in values.iter_mut().enumerate() {
        let mut here: [u16; WORD_BITS] =
            std::array::from_fn(|bit| if has(reached[word], bit) { parity as u16 } else { UNREACHABLE.into() });
        let (mut at, mut weight) = (word, 2);
        while let Some(&plane) = planes.get(at) {
            here = std::array::from_fn(|bit| here[bit] | if has(plane, bit) { weight } else { 0 });
            (at, weight) = (at + reached.len(), 2 * weight);
        }
        *values = std::array::from_fn(|bit| values[bit].min(here[bit] as u8));
    }
}

/// Replaces the values of one set's orders by their nibble codes.
fn halve_excess(pattern: Pattern, set: Cells, values: &mut [u8]) -> Result<(), Error> {
    let distances_to = |home| members(set).map(|cell| pattern.size().distance(cell, home) as u8).collect();
    let distances: Vec<Vec<u8>> = pattern.goal_cells().map(distances_to).collect();
    let largest = Encoding::Nibble.largest_code();
    for (value, order) in values.iter_mut().zip(orders(distances.len())) {
        let manhattan: u8 = distances.iter().zip(order).map(|(by_rank, rank)| by_rank[usize::from(rank)]).sum();
        *value = if *value == UNREACHABLE { largest } else { (*value - manhattan) / 2 };
        if *value > largest {
            let limit = 2 * largest;
            return Err(Error::TooLarge(format!(
                "{pattern} has values more than {limit} above the Manhattan distance, which a nibble cannot hold; use \
                 the bit or the byte encoding"
            )));
        }
    }
    Ok(())
}
