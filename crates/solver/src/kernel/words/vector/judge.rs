//! Judges all four moves of a block of nodes.
use slidepdb_puzzle::Direction;

use super::{Block, LANES, Vector, inlined, one_of_four, sums_read};
use crate::kernel::space::Cutoffs;
use crate::kernel::waste::UNIT;
use crate::kernel::words::pool::plane;
use crate::kernel::words::{MOST_SUMS, WordsKernel};

/// The planes in which a block keeps the verdicts on its moves. Each verdict has one for each direction.
pub(super) mod verdict {
    use super::plane;

    /// The tile that would slide.
    pub const TILE: usize = plane::OF_A_NODE;
    /// Bit `sum` if the move adds to the detours of that sum.
    pub const DETOURS: usize = TILE + 4;
    /// What the move adds to the waste, and the top bit if the child is past the line.
    pub const WASTE: usize = DETOURS + 4;
    const _: () = assert!(WASTE + 4 <= plane::OF_A_BLOCK);
}

/// An array of what `$body` is for each direction. It is written out, so that each direction has its own constants.
macro_rules! each_direction {
    (|$direction:ident| $body:expr) => {{
        #[allow(unused_mut)]
        let mut body = inlined!(|$direction: usize| $body);
        [body(0), body(1), body(2), body(3)]
    }};
}

/// Judges the blocks of one batch.
pub(super) struct Judge<'a, V: Vector> {
    proof: V::Proof,
    kernel: &'a WordsKernel<'a>,
    cutoffs: &'a Cutoffs,
    /// By sum, the most detours.
    most: [V; MOST_SUMS],
    look_back: V,
}

impl<'a, V: Vector> Judge<'a, V> {
    #[inline(always)]
    pub fn new(proof: V::Proof, kernel: &'a WordsKernel<'a>, cutoffs: &'a Cutoffs) -> Self {
        let most = inlined!(|sum: usize| V::splat(proof, WordsKernel::most_detours(cutoffs, sum) as u8));
        let look_back = V::splat(proof, kernel.space.waste.look_back);
        Self { proof, kernel, cutoffs, most: [most(0), most(1), most(2), most(3)], look_back }
    }

    /// Writes the [verdicts](verdict) of `block`. Returns bit `direction` for each move that is to be kept.
    #[inline(always)]
    pub fn block(&self, block: &mut Block) -> V {
        let Self { proof, kernel, cutoffs, .. } = *self;
        let (splat, get) =
            (inlined!(|value: u8| V::splat(proof, value)), inlined!(|plane: usize| V::load(proof, block[plane])));
        let (tiles, mut ramp) = (tiles_beside_the_blank::<V>(proof, kernel, block), [i8::MAX as u8; LANES]);
        if kernel.space.is_weighted {
            ramp = block[plane::DEPTH].map(|depth| cutoffs.ramp.at(usize::from(depth) + 1).min(i8::MAX.into()) as u8);
        }
        let mut wastes = [splat(0); 4];
        if kernel.space.has_waste() {
            wastes = without_detours(proof, kernel, get(plane::BLANK), tiles);
        }

        // A bit for each sum in which a move is a detour.
        let (mut detours, shallow) = ([splat(0); 4], self.look_back.above(get(plane::DEPTH)));
        for (number, sum) in (0..sums_read(kernel, shallow).min(MOST_SUMS)).zip(&kernel.sums) {
            let (bit, rising) = (splat(1 << number), splat(u8::from(sum.looks_back).wrapping_sub(1)));
            let reading = rising | shallow;
            each_direction!(|direction| {
                let roles = tiles[direction].look_up(&sum.roles);
                let byte =
                    inlined!(|byte: usize| one_of_four(roles, inlined!(|term| get(plane::word(number, term) + byte))));
                let (bytes, bits) = match direction < plane::WORD_BYTES {
                    true => (byte(direction), &sum.bits[0]),
                    false => (roles.if_bit(6, byte(2), roles.if_bit(5, byte(1), byte(0))), &sum.bits[1]),
                };
                let is_detour = ((bytes ^ rising) & tiles[direction].look_up(bits)).equal(splat(0)) & reading;
                detours[direction] = detours[direction] | is_detour & bit;
                wastes[direction] = wastes[direction] + (is_detour & roles.look_up_nibbles(&sum.detour_wastes));
            });
        }

        // A bit for each sum in which a node has no detour left, and the nodes with too many.
        let (mut at_limit, mut beyond_limit) = (splat(0), splat(0));
        for number in 0..kernel.sums.len().min(MOST_SUMS) {
            let (count, most) = (get(plane::detours(number)), self.most[number].min(V::load(proof, ramp)));
            at_limit = at_limit | count.equal(most) & splat(1 << number);
            beyond_limit = beyond_limit | count.greater(most);
        }
        let has_waste = kernel.space.has_waste();
        let [to_cap, to_line] = if has_waste { room_for_waste(proof, kernel, cutoffs, block) } else { [splat(0); 2] };
        let mut kept = splat(0);
        let allowed = beyond_limit.select(splat(0), get(plane::STATE));
        each_direction!(|direction| {
            let is_capped = wastes[direction].greater(to_line);
            let is_cut = detours[direction] & at_limit | is_capped & wastes[direction].greater(to_cap);
            kept = kept | is_cut.equal(splat(0)) & splat(1 << direction);
            block[verdict::TILE + direction] = tiles[direction].plane();
            block[verdict::DETOURS + direction] = detours[direction].plane();
            block[verdict::WASTE + direction] = is_capped.select(wastes[direction], splat(0x80)).plane();
        });
        kept & allowed
    }
}

/// By direction, the tile that would slide. A move off the board gets any tile.
#[inline(always)]
fn tiles_beside_the_blank<V: Vector>(proof: V::Proof, kernel: &WordsKernel<'_>, block: &Block) -> [V; 4] {
    let (splat, blank) = (inlined!(|value: u8| V::splat(proof, value)), V::load(proof, block[plane::BLANK]));
    let targets = each_direction!(
        |direction| ((blank + splat(kernel.steps[direction])) & splat(31)).look_up(&kernel.numbering.codes)
    );
    let (mut found, mut tile) = ([splat(0); 4], splat(0));
    for &codes in &block[plane::CELLS..][1..kernel.cells] {
        tile = tile + splat(1);
        found =
            each_direction!(|direction| V::load(proof, codes).equal(targets[direction]).select(tile, found[direction]));
    }
    found
}

/// The most that a move may add to each node's waste to stay within the cap, and to reach the line; as far as a byte
/// with a sign can say.
#[inline(always)]
fn room_for_waste<V: Vector>(proof: V::Proof, kernel: &WordsKernel<'_>, cutoffs: &Cutoffs, block: &Block) -> [V; 2] {
    let (cap, at_first) = (cutoffs.cap.clamp(-1, i16::MAX.into()) as i16, kernel.space.waste.most_at_line(1) as i16);
    let (mut to_cap, mut to_line) = ([0; LANES], [0; LANES]);
    for lane in 0..LANES {
        let waste = i16::from(block[plane::WASTE][lane]) | i16::from(block[plane::WASTE + 1][lane]) << 8;
        let at_line = at_first + UNIT as i16 * i16::from(block[plane::DEPTH][lane]);
        to_cap[lane] = cap.saturating_sub(waste).clamp(i8::MIN.into(), i8::MAX.into()) as u8;
        to_line[lane] = at_line.saturating_sub(waste).clamp(i8::MIN.into(), i8::MAX.into()) as u8;
    }
    [V::load(proof, to_cap), V::load(proof, to_line)]
}

/// What the moves of `tiles` into the cells `blank` add to the waste if they are no detours, by direction.
#[inline(always)]
fn without_detours<V: Vector>(proof: V::Proof, kernel: &WordsKernel<'_>, blank: V, tiles: [V; 4]) -> [V; 4] {
    let (splat, rates) = (inlined!(|value: u8| V::splat(proof, value)), kernel.space.waste);
    // The tile before the blank goes on across the border before the blank, and the tile after it comes back.
    let along = inlined!(|before: Direction, after: Direction| {
        let ((by_cell, numbers), before, after) =
            (kernel.borders.across(before as usize), tiles[before as usize], tiles[after as usize]);
        let (mut to_border, mut going, mut coming) =
            (blank.look_up(by_cell) - splat(numbers.start as u8), splat(0), splat(0));
        for by_tile in &rates.slopes[numbers] {
            coming = to_border.equal(splat(0)).select(after.look_up(bytemuck::cast_ref(by_tile)), coming);
            to_border = to_border - splat(1);
            going = to_border.equal(splat(0)).select(before.look_up(bytemuck::cast_ref(by_tile)), going);
        }
        (before.look_up(&rates.spare) + going, after.look_up(&rates.spare) - coming)
    });
    let ((up, down), (left, right)) = (along(Direction::Up, Direction::Down), along(Direction::Left, Direction::Right));
    [up, left, right, down]
}
