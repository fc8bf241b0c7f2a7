//! The kernel that looks entries up in the tables themselves. It takes any kind, encoding and pattern size.
use multiversion::multiversion;
use slidepdb_pdb::{Encoding, MAX_TILES, NO_CELL, Placement, Table};
use slidepdb_puzzle::{Direction, Size};

use super::{BATCH, Expansion, Kernel, MoveList, Node, PADDED, prefetch};
use crate::course::{Course, Limits};
use crate::pruning::REFUSED;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct RankedNode<const LANES: usize, const TERMS: usize> {
    /// By cell.
    tiles: [u8; PADDED],
    /// Per lane, its terms' slots one after another, each with its tile's cell as that term's table sees it.
    cells: [[u8; PADDED]; LANES],
    trail: u64,
    state: u32,
    depth: u16,
    blank: u8,
    moved_tile: u8,
    /// An inconsistent table can undo a detour, so these may fall.
    detours: [i16; LANES],
    /// Per term: the value of a bit table, or the code of any other.
    known: [u8; TERMS],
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

/// One term, with what the inner loops need of its table at hand.
struct Lookup<'a> {
    table: &'a Table,
    bytes: &'a [u8],
    bits: usize,
    /// Where its slots start among its lane's.
    first_slot: usize,
    /// [`NO_CELL`] for each slot beyond the pattern's, and 0 for the others.
    padding: [u8; MAX_TILES],
    /// The table's cell for each cell of the board.
    turned: [u8; PADDED],
}

impl Lookup<'_> {
    #[inline(always)]
    fn placement(&self, cells: &[u8; PADDED]) -> Placement {
        let eight = |bytes: &[u8]| u64::from_le_bytes(*bytes.first_chunk().expect("a lane has at most 24 slots"));
        let first = eight(&cells[self.first_slot..]) | eight(&self.padding);
        self.table.placement(
            #[inline(always)]
            |slot| {
                if slot < 8 {
                    (first >> (8 * slot)) as u8
                } else {
                    cells[(self.first_slot + slot) % PADDED] | self.padding[slot]
                }
            },
        )
    }

    #[inline(always)]
    fn turn(&self, cell: u8) -> u8 {
        self.turned[usize::from(cell) % PADDED]
    }
}

/// What one tile is to one lane.
#[derive(Clone, Copy, Default)]
struct Role {
    /// An index into the kernel's lookups.
    term: u16,
    /// Among all the lane's slots.
    slot: u8,
    /// Its goal cell in the term's table.
    home: u8,
}

struct LaneRoles {
    by_tile: [Role; PADDED],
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
    lanes: Vec<LaneRoles>,
    root: RankedNode<LANES, TERMS>,
}

impl<'a, const LANES: usize, const TERMS: usize> RankedKernel<'a, LANES, TERMS> {
    pub fn new(course: Course<'a>) -> Option<Self> {
        let terms: usize = course.lanes().map(|(gauge, _)| gauge.lane.terms.len()).sum();
        if course.lane_count() > LANES || terms > TERMS {
            return None;
        }
        let (size, blank) = (course.from.size(), course.from.blank());
        let mut root = RankedNode {
            tiles: [0; PADDED],
            cells: [[0; PADDED]; LANES],
            trail: 0,
            state: course.automaton.start(blank),
            depth: 0,
            blank: blank as u8,
            moved_tile: 0,
            detours: [0; LANES],
            known: [0; TERMS],
        };
        root.tiles.iter_mut().zip(course.from.tiles()).for_each(|(cell, &tile)| *cell = tile as u8);
        root.detours.iter_mut().zip(course.root_detours()).for_each(|(count, start)| *count = start as i16);
        let (mut lookups, mut lanes) = (Vec::with_capacity(terms), Vec::new());
        for ((gauge, looks_ahead), cells) in course.lanes().zip(&mut root.cells) {
            let (mut by_tile, mut first_slot) = ([Role::default(); PADDED], 0);
            for (term, &value) in gauge.lane.terms.iter().zip(&gauge.values) {
                let (table, tiles) = (&*term.table, term.view.tiles());
                let turn = |cell| if cell < size.cells() { term.view.symmetry().cell(cell) as u8 } else { 0 };
                let lookup = Lookup {
                    table,
                    bytes: table.bytes(),
                    bits: table.spec().encoding().bits(),
                    first_slot,
                    padding: std::array::from_fn(|slot| if slot < tiles.len() { 0 } else { NO_CELL }),
                    turned: std::array::from_fn(turn),
                };
                for ((slot, &tile), home) in (first_slot..).zip(tiles).zip(term.view.pattern().goal_cells()) {
                    by_tile[usize::from(tile)] =
                        Role { term: lookups.len() as u16, slot: slot as u8, home: home as u8 };
                }
                cells[first_slot..][..tiles.len()].copy_from_slice(&term.view.cells(course.from));
                root.known[lookups.len()] = match table.spec().encoding() {
                    Encoding::Bit if looks_ahead => value as u8,
                    Encoding::Bit => 0,
                    _ => table.code(table.entry(lookup.placement(cells), lookup.turn(blank as u8).into())),
                };
                lookups.push(lookup);
                first_slot += tiles.len();
            }
            lanes.push(LaneRoles { by_tile, sign: if looks_ahead { 1 } else { -1 } });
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
        let blank = usize::from(parent.blank) % PADDED;
        let target = blank.wrapping_add_signed(self.steps[direction]) % PADDED;
        let tile = parent.tiles[target];
        *child = *parent;
        (child.tiles[blank], child.tiles[target]) = (tile, 0);
        (child.moved_tile, child.blank, child.depth) = (tile, target as u8, parent.depth + 1);
        child.state = self.course.automaton.next(parent.state)[direction];
        child.trail = parent.trail + limits.trail_units.get(parent.depth() + 1).unwrap_or(&0) * direction as u64;
        for (lane, cells) in self.lanes.iter().zip(&mut child.cells) {
            let role = lane.by_tile[usize::from(tile) % PADDED];
            cells[usize::from(role.slot) % PADDED] = self.lookups[usize::from(role.term)].turn(parent.blank);
        }
    }

    /// Takes in the `entry` of the tile that moved, and returns how much the lane's value rose.
    #[inline(always)]
    fn read(&self, lane: usize, role: Role, entry: usize, node: &mut RankedNode<LANES, TERMS>) -> i32 {
        let (lookup, known) = (&self.lookups[usize::from(role.term)], &mut node.known[usize::from(role.term)]);
        if lookup.bits == 1 {
            let code = lookup.bytes[entry / 8] >> (entry % 8);
            let rise = 1 - 2 * i32::from((known.wrapping_add(1) >> 1 ^ code) & 1);
            *known = known.wrapping_add(rise as u8);
            return rise;
        }
        let code = lookup.table.code(entry);
        let change = i32::from(code) - i32::from(std::mem::replace(known, code));
        if lookup.table.spec().encoding() == Encoding::Byte {
            return change;
        }
        let distance = |cell: u8| self.size.distance(cell.into(), role.home.into()) as i32;
        2 * change + distance(node.cells[lane][usize::from(role.slot)]) - distance(lookup.turn(node.blank))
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
        let [parent, child] =
            pool.get_disjoint_mut([parents[parent] as usize, child as usize]).expect("a free node is no parent");
        kernel.slide(parent, direction, limits, child);
    }

    // A lane is asked only about the children that the lanes before it kept. Short loops let the processor overlap the
    // cache misses of many children.
    let mut kept = moves.len;
    let (mut roles, mut placements) = ([(Role::default(), 0); 4 * BATCH], [Placement::default(); 4 * BATCH]);
    let mut entries = [0; 4 * BATCH];
    let lookup = |role: Role| &kernel.lookups[usize::from(role.term)];
    for (number, lane) in kernel.lanes.iter().enumerate().take(LANES) {
        for (role, &child) in roles.iter_mut().zip(&free[..kept]) {
            let node = &pool[child as usize];
            *role = (lane.by_tile[usize::from(node.moved_tile) % PADDED], node.blank);
        }
        let roles = &roles[..kept];
        for ((placement, &(role, _)), &child) in placements.iter_mut().zip(roles).zip(&*free) {
            *placement = lookup(role).placement(&pool[child as usize].cells[number]);
        }
        for ((entry, &(role, blank)), &placement) in entries.iter_mut().zip(roles).zip(&placements) {
            *entry = lookup(role).table.entry(placement, lookup(role).turn(blank).into());
        }
        for (&(role, _), entry) in roles.iter().zip(&entries) {
            prefetch(lookup(role).bytes.as_ptr().wrapping_add(entry * lookup(role).bits / 8));
        }
        let mut within = [false; 4 * BATCH];
        for (((&(role, _), &entry), &child), within) in roles.iter().zip(&entries).zip(&*free).zip(&mut within) {
            let node = &mut pool[child as usize];
            let detours = (lane.sign * kernel.read(number, role, entry, node) + 1) >> 1;
            node.detours[number] = node.detours[number].wrapping_add(detours as i16);
            *within = node.detours[number] <= limits.detours[number];
            if !kernel.course.behind.is_empty() {
                *within &= limits.allows_waste(node.waste(&kernel.course), node.depth.into());
            }
        }
        for (index, &within) in within[..std::mem::take(&mut kept)].iter().enumerate() {
            free.swap(kept, index);
            kept += usize::from(within);
        }
    }
    Expansion { generated: moves.len, kept }
}
