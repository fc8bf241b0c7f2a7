//! The kernel that looks entries up in the tables themselves. It takes any kind, encoding and pattern size.
use multiversion::multiversion;
use slidepdb_pdb::{Encoding, MAX_TILES, NO_CELL, Placement, Table};
use slidepdb_puzzle::{Direction, Size};

use super::{BATCH, Expansion, Kernel, MoveList, Node, prefetch};
use crate::course::{Course, Limits};
use crate::pruning::REFUSED;

/// Arrays by cell or tile have this length, so that an index needs no check.
const PADDED: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct RankedNode<const LANES: usize, const TERMS: usize> {
    /// By cell.
    tiles: [u8; PADDED],
    /// By tile.
    cells: [u8; PADDED],
    trail: u64,
    state: u32,
    /// An inconsistent table can undo a detour, so these may fall.
    detours: [i16; LANES],
    /// Per term: the value of a bit table, or the code of any other.
    known: [u8; TERMS],
    depth: u16,
    moved_tile: u8,
    /// The moved tile's cell before the move is the blank's now; this is its cell after.
    moved_to: u8,
}

impl<const LANES: usize, const TERMS: usize> Node for RankedNode<LANES, TERMS> {
    fn tiles(&self) -> &[u8; 25] {
        self.tiles.first_chunk().expect("the padding comes last")
    }

    fn depth(&self) -> usize {
        self.depth.into()
    }

    fn detours(&self, lane: usize) -> i32 {
        self.detours[lane].into()
    }

    fn trail(&self) -> u64 {
        self.trail
    }

    fn set_trail(&mut self, trail: u64) {
        self.trail = trail;
    }
}

struct Lookup<'a> {
    table: &'a Table,
    /// The table's, at hand.
    bytes: &'a [u8],
    bits: usize,
    /// By slot. The padding leads, through a node's cells and `turned`, to [`NO_CELL`].
    tiles: [u8; MAX_TILES],
    /// The table's cell for each cell of the board.
    turned: [u8; PADDED],
}

impl Lookup<'_> {
    #[inline(always)]
    fn cell_of(&self, tile: u8, cells: &[u8; PADDED]) -> u8 {
        self.turned[usize::from(cells[usize::from(tile) % PADDED]) % PADDED]
    }

    #[inline(always)]
    fn placement(&self, cells: &[u8; PADDED]) -> Placement {
        self.table.placement(
            #[inline(always)]
            |slot| self.cell_of(self.tiles[slot], cells),
        )
    }
}

struct LaneLookups {
    /// By tile, an index into the kernel's lookups.
    term_of: [u16; PADDED],
    /// By tile, its cell in the lane's goal.
    homes: [u8; PADDED],
    /// +1 if a rising value is a detour, and -1 if a falling one is.
    sign: i32,
}

/// For up to `LANES` lanes with up to `TERMS` terms in all.
pub(crate) struct RankedKernel<'a, const LANES: usize, const TERMS: usize> {
    course: Course<'a>,
    size: Size,
    /// By direction.
    steps: [isize; 4],
    lookups: Vec<Lookup<'a>>,
    lanes: Vec<LaneLookups>,
    root: RankedNode<LANES, TERMS>,
}

impl<'a, const LANES: usize, const TERMS: usize> RankedKernel<'a, LANES, TERMS> {
    pub fn new(course: Course<'a>) -> Option<Self> {
        let terms: usize = course.lanes().map(|(gauge, _)| gauge.lane.terms.len()).sum();
        if course.lane_count() > LANES || terms > TERMS {
            return None;
        }
        let (size, state) = (course.from.size(), course.automaton.start(course.from.blank()));
        let (tiles, cells, detours, known) = ([0; PADDED], [NO_CELL; PADDED], [0; LANES], [0; TERMS]);
        let mut root =
            RankedNode { tiles, cells, trail: 0, state, detours, known, depth: 0, moved_tile: 0, moved_to: 0 };
        for (cell, &tile) in course.from.tiles().iter().enumerate() {
            (root.tiles[cell], root.cells[usize::from(tile)]) = (tile as u8, cell as u8);
        }
        root.detours.iter_mut().zip(course.root_detours()).for_each(|(count, start)| *count = start as i16);
        let (mut lookups, mut lanes) = (Vec::with_capacity(terms), Vec::new());
        for (gauge, looks_ahead) in course.lanes() {
            let sign = if looks_ahead { 1 } else { -1 };
            let mut lane = LaneLookups { term_of: [0; PADDED], homes: [0; PADDED], sign };
            for (term, &value) in gauge.lane.terms.iter().zip(&gauge.values) {
                let symmetry = term.view.symmetry();
                let mut lookup = Lookup {
                    table: &term.table,
                    bytes: term.table.bytes(),
                    bits: term.table.spec().encoding().bits(),
                    tiles: [NO_CELL; MAX_TILES],
                    turned: [NO_CELL; PADDED],
                };
                (0..size.cells()).for_each(|cell| lookup.turned[cell] = symmetry.cell(cell) as u8);
                for (slot, (&tile, home)) in term.view.tiles().iter().zip(term.view.pattern().goal_cells()).enumerate()
                {
                    lookup.tiles[slot] = tile as u8;
                    lane.term_of[usize::from(tile)] = lookups.len() as u16;
                    lane.homes[usize::from(tile)] = symmetry.inverse().cell(home) as u8;
                }
                root.known[lookups.len()] = match term.table.spec().encoding() {
                    Encoding::Bit if looks_ahead => value as u8,
                    Encoding::Bit => 0,
                    _ => term
                        .table
                        .code(term.table.entry(lookup.placement(&root.cells), lookup.cell_of(0, &root.cells).into())),
                };
                lookups.push(lookup);
            }
            lanes.push(lane);
        }
        Some(Self { course, size, steps: Direction::ALL.map(|direction| size.step(direction)), lookups, lanes, root })
    }

    /// Makes `child` from `parent`, all but for what the tables say.
    #[inline(always)]
    fn slide(
        &self,
        parent: &RankedNode<LANES, TERMS>,
        direction: usize,
        limits: &Limits,
        child: &mut RankedNode<LANES, TERMS>,
    ) {
        let blank = usize::from(parent.cells[0]) % PADDED;
        let target = blank.wrapping_add_signed(self.steps[direction]) % PADDED;
        let tile = parent.tiles[target];
        *child = *parent;
        (child.tiles[blank], child.tiles[target]) = (tile, 0);
        (child.cells[usize::from(tile) % PADDED], child.cells[0]) = (blank as u8, target as u8);
        (child.moved_tile, child.moved_to, child.depth) = (tile, blank as u8, parent.depth + 1);
        child.state = self.course.automaton.next(parent.state)[direction];
        child.trail = parent.trail + limits.trail_units.get(parent.depth() + 1).unwrap_or(&0) * direction as u64;
    }

    /// Takes in the moved tile's new `entry`, and returns how much the lane's value rose.
    #[inline(always)]
    fn read(&self, lane: &LaneLookups, node: &mut RankedNode<LANES, TERMS>, entry: usize) -> i32 {
        let tile = usize::from(node.moved_tile) % PADDED;
        let term = usize::from(lane.term_of[tile]);
        let table = self.lookups[term].table;
        let (old, code) = (node.known[term], table.code(entry));
        if table.spec().encoding() == Encoding::Bit {
            let rise = 1 - 2 * i32::from((old.wrapping_add(1) >> 1 ^ code) & 1);
            node.known[term] = old.wrapping_add(rise as u8);
            return rise;
        }
        node.known[term] = code;
        let change = i32::from(code) - i32::from(old);
        if table.spec().encoding() == Encoding::Byte {
            return change;
        }
        let distance = |cell: u8| self.size.distance(cell.into(), lane.homes[tile].into()) as i32;
        2 * change + distance(node.moved_to) - distance(node.cells[0])
    }
}

impl<const LANES: usize, const TERMS: usize> Kernel for RankedKernel<'_, LANES, TERMS> {
    type Node = RankedNode<LANES, TERMS>;

    fn course(&self) -> &Course<'_> {
        &self.course
    }

    fn root(&self) -> Self::Node {
        self.root
    }

    fn expand(&self, limits: &Limits, pool: &mut [Self::Node], parents: &[u32], free: &mut [u32]) -> Expansion {
        expand(self, limits, pool, parents, free)
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand<const LANES: usize, const TERMS: usize>(
    kernel: &RankedKernel<LANES, TERMS>,
    limits: &Limits,
    pool: &mut [RankedNode<LANES, TERMS>],
    parents: &[u32],
    free: &mut [u32],
) -> Expansion {
    let mut masks = [0; BATCH];
    for (mask, &parent) in masks.iter_mut().zip(parents) {
        let next = kernel.course.automaton.next(pool[parent as usize].state);
        *mask = (0..4).map(|direction| u8::from(next[direction] != REFUSED) << direction).sum();
    }
    let moves = MoveList::new(&masks, parents.len());
    for ((parent, direction), &child) in moves.iter().zip(&*free) {
        let [node, child] =
            pool.get_disjoint_mut([parents[parent] as usize, child as usize]).expect("a free node is no parent");
        kernel.slide(node, direction, limits, child);
    }

    // A lane is asked only about the children that the lanes before it kept.
    let mut kept = moves.len;
    let (mut placements, mut entries) = ([(Placement::default(), 0, 0); 4 * BATCH], [0; 4 * BATCH]);
    for (number, lane) in kernel.lanes.iter().enumerate() {
        // Short loops let the processor overlap the cache misses of many children.
        for (found, &child) in placements.iter_mut().zip(&free[..kept]) {
            let node = &pool[child as usize];
            let term = lane.term_of[usize::from(node.moved_tile) % PADDED];
            let lookup = &kernel.lookups[usize::from(term)];
            *found = (lookup.placement(&node.cells), term, lookup.cell_of(0, &node.cells));
        }
        for (entry, &(placement, term, blank)) in entries.iter_mut().zip(&placements[..kept]) {
            *entry = kernel.lookups[usize::from(term)].table.entry(placement, blank.into());
        }
        for (&entry, &(_, term, _)) in entries.iter().zip(&placements[..kept]) {
            let lookup = &kernel.lookups[usize::from(term)];
            prefetch(lookup.bytes.as_ptr().wrapping_add(entry * lookup.bits / 8));
        }
        for (index, &entry) in entries[..std::mem::take(&mut kept)].iter().enumerate() {
            let node = &mut pool[free[index] as usize];
            let detours = (lane.sign * kernel.read(lane, node, entry) + 1) >> 1;
            node.detours[number] = node.detours[number].wrapping_add(detours as i16);
            let mut within = node.detours[number] <= limits.detours[number];
            if !kernel.course.behind.is_empty() {
                within &= limits.allows_waste(node.waste(&kernel.course), node.depth.into());
            }
            free.swap(kept, index);
            kept += usize::from(within);
        }
    }
    Expansion { generated: moves.len, kept }
}
