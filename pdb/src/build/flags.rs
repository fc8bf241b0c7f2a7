//! Spreads overshoot flags upwards from the goal, a layer of the search and a block of orders at a time.
use multiversion::multiversion;
use rayon::prelude::*;

use super::block::{BlockLayout, Chunk, WORD_BITS};
use super::search::{Search, this_and_other};
use crate::by_order::transpose_into;
use crate::cells::{Cells, members};
use crate::file::Buffer;
use crate::observer::check_cancelled;
use crate::order::{factorial, orders};
use crate::overshoot::Overshoots;
use crate::{Error, Event, Observer, TableSpec, ranking::Ranking};

/// The nodes that one parallel task updates.
const TASK_NODES: usize = 256;

/// A node has a block of the orders that earlier layers reached, and then a block for each of the `types`.
pub(crate) fn state_bytes(spec: TableSpec, types: usize) -> u64 {
    let tiles = spec.pattern().tile_count();
    spec.entries() / factorial(tiles) as u64
        * ((1 + types) * BlockLayout::chunks_for(tiles) * size_of::<Chunk>()) as u64
}

/// The planes of `types`, one after another.
pub(crate) fn build(
    spec: TableSpec,
    ranking: &Ranking,
    types: Overshoots,
    observer: &dyn Observer,
) -> Result<Buffer, Error> {
    let mut search = Search::new(spec, ranking)?;
    let mut state = Buffer::zeroed(state_bytes(spec, types.len()) as usize)?;
    let (chunks, pattern) = (search.layout.chunks, spec.pattern());
    let (stride, even_nodes) = ((1 + types.len()) * chunks, search.graph.halves[0].len());
    let mut sets = [Vec::new(), Vec::new()];
    let mut starts = Vec::with_capacity(ranking.node_count());
    for (set, node) in ranking.sets().flat_map(|set| ranking.nodes(set).map(move |node| (set, node))) {
        let parity = ranking.grid.parity(set, pattern.cells);
        sets[parity].push(set);
        starts.push((parity * even_nodes + search.graph.places[node] as usize) * stride);
    }
    let own_flags: Vec<OwnFlag> = types.numbers().map(|number| OwnFlag::new(spec, &search.layout, number)).collect();

    let (task, total) = (format!("flagging the overshoots of {pattern}"), spec.entries() + 1);
    loop {
        check_cancelled(observer)?;
        let parity = (search.histogram.len() - 1) % 2;
        let halves = bytemuck::cast_slice_mut::<u8, Chunk>(&mut state).split_at_mut(even_nodes * stride);
        let (blocks, sources) = this_and_other(halves, parity);
        let layer = Layer { search: &search, parity, sets: &sets[parity], own_flags: &own_flags, sources };
        let tasks = blocks.par_chunks_mut(TASK_NODES * stride).enumerate();
        tasks.for_each(|(task, blocks)| update(&layer, task * TASK_NODES, blocks));
        observer.report(Event::Progress { task: &task, done: search.histogram.iter().sum(), total });
        if !search.advance() {
            break;
        }
    }

    let (state, row_words): (&[u64], _) = (bytemuck::cast_slice(&state), starts.len().div_ceil(64));
    let mut planes = Buffer::zeroed(8 * types.len() * ranking.orders * row_words)?;
    let tasks = bytemuck::cast_slice_mut(&mut planes).par_chunks_mut(ranking.orders * row_words).enumerate();
    tasks.for_each(|(plane, words)| {
        let mut rows: Vec<&mut [u64]> = (0..8 * size_of::<Chunk>() * chunks).map(|_| Default::default()).collect();
        words.chunks_mut(row_words).zip(&search.layout.positions).for_each(|(row, &at)| rows[at as usize] = row);
        let first_word = |node: usize| (starts[node] + (1 + plane) * chunks) * size_of::<Chunk>() / 8;
        transpose_into(&mut rows, starts.len(), |node, word| state[first_word(node) + word]);
    });
    observer.report(Event::Progress { task: &task, done: total, total });
    Ok(planes)
}

/// Finds the orders of a set in which the tile of one type overshoots.
struct OwnFlag {
    beyond: Cells,
    /// Per rank, the block of the orders that have the tile there.
    by_rank: Vec<Vec<Chunk>>,
}

impl OwnFlag {
    fn new(spec: TableSpec, layout: &BlockLayout, number: usize) -> Self {
        let tiles = spec.pattern().tile_count();
        let mut by_rank = vec![vec![Chunk::default(); layout.chunks]; tiles];
        for (order, &position) in orders(tiles).zip(&layout.positions) {
            let words = by_rank[usize::from(order[number / 4])].as_flattened_mut();
            words[position as usize / WORD_BITS] |= 1 << (position as usize % WORD_BITS);
        }
        Self { beyond: Overshoots::cells_beyond(spec.pattern(), number), by_rank }
    }
}

/// What all tasks read, once the search has finished a layer.
struct Layer<'a> {
    search: &'a Search,
    parity: usize,
    /// By place.
    sets: &'a [Cells],
    own_flags: &'a [OwnFlag],
    /// The state of the other parity, which has no flag yet above this layer.
    sources: &'a [Chunk],
}

/// Gives each entry of the layer its own flags, and those of its neighbours in the layer below.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn update(layer: &Layer, first_place: usize, blocks: &mut [Chunk]) {
    let Layer { search, parity, .. } = *layer;
    let (layout, chunks) = (&search.layout, search.layout.chunks);
    let stride = (1 + layer.own_flags.len()) * chunks;
    let mut found = vec![Chunk::default(); stride - chunks];
    for (place, node) in (first_place..).zip(blocks.chunks_exact_mut(stride)) {
        if !search.changed[parity][place] {
            continue;
        }
        found.fill(Chunk::default());
        for (own, found) in layer.own_flags.iter().zip(found.chunks_exact_mut(chunks)) {
            for (_, orders) in
                members(layer.sets[place]).zip(&own.by_rank).filter(|(cell, _)| own.beyond >> cell & 1 == 1)
            {
                layout.pull(BlockLayout::IDENTITY, orders, found);
            }
        }
        for edge in search.graph.halves[parity].edges(place) {
            if search.changed[1 - parity][edge.place()] {
                layout.pull(edge.shuffle(), &layer.sources[edge.place() * stride..][chunks..stride], &mut found);
            }
        }
        let ((earlier, flags), (reached, _)) = (node.split_at_mut(chunks), search.blocks(parity, place));
        for (flags, found) in flags.chunks_exact_mut(chunks).zip(found.chunks_exact(chunks)) {
            for (((flags, found), reached), earlier) in flags.iter_mut().zip(found).zip(reached).zip(&*earlier) {
                *flags = std::array::from_fn(|lane| flags[lane] | found[lane] & reached[lane] & !earlier[lane]);
            }
        }
        earlier.copy_from_slice(reached);
    }
}
