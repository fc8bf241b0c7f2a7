//! Turns a finished search into a table's packed entries.
use std::ops::Range;

use multiversion::multiversion;
use rayon::prelude::*;

use super::block::{Chunk, WORD_BITS, pack_low_bits};
use super::search::Search;
use crate::cells::{Cells, members};
use crate::file::Buffer;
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
pub(super) fn encode(spec: TableSpec, ranking: &Ranking, search: &Search) -> Result<(Buffer, Vec<u64>), Error> {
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
        .map(|(packed, sources)| encode_blocks(spec, ranking, search, sources, packed))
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
