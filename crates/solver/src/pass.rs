//! One depth-first pass over everything within some limits, on one thread or many.
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use slidepdb_puzzle::Direction;

use crate::course::{Limits, TRAIL_MOVES, trail_move};
use crate::kernel::{BATCH, Kernel, Node};
use crate::stack::{Counts, Stack};
use crate::watch::Watch;

/// The batches between two looks at the clock and at the other threads.
const SLICE: usize = 64;

pub(crate) struct Pass {
    pub limits: Limits,
    /// No solution is shorter, so one of this length ends the pass.
    pub shortest: usize,
    /// Goes on to the end all the same, with the bound unchanged.
    pub exhaustive: bool,
    pub threads: usize,
    /// The parents in a batch.
    pub width: usize,
}

pub(crate) struct Outcome {
    pub counts: Counts,
    /// The shortest solution met.
    pub moves: Option<Vec<Direction>>,
    /// Whether the pass ended by itself. It then has missed no solution within its limits that is shorter than `moves`.
    pub finished: bool,
}

/// What the threads of a pass share.
struct Shared<N> {
    state: Mutex<State<N>>,
    changed: Condvar,
    /// Mirrors of `state` that are read without its lock: the waiting threads beyond the offers, and the bound.
    unserved: AtomicUsize,
    bound: AtomicUsize,
    over: AtomicBool,
}

struct State<N> {
    /// Nodes for the next free thread, each list in order of depth. Busy threads add more when others wait.
    offers: Vec<Vec<N>>,
    busy: usize,
    waiting: usize,
    best: Option<N>,
    counts: Counts,
    stopped: bool,
}

impl<N> Shared<N> {
    fn lock(&self) -> MutexGuard<'_, State<N>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut State<N>)) {
        let mut state = self.lock();
        change(&mut state);
        self.unserved.store(state.waiting.saturating_sub(state.offers.len()), Relaxed);
        self.changed.notify_all();
    }

    /// Waits for an offer. `None` when the pass is over, or no thread is left to make one.
    fn take_offer(&self) -> Option<Vec<N>> {
        self.update(|state| state.waiting += 1);
        let idle = |state: &mut State<N>| state.offers.is_empty() && state.busy > 0;
        let mut state = self.changed.wait_while(self.lock(), idle).unwrap_or_else(PoisonError::into_inner);
        let offer = state.offers.pop().filter(|_| !self.over.load(Relaxed))?;
        (state.busy, state.waiting) = (state.busy + 1, state.waiting - 1);
        Some(offer)
    }
}

impl Pass {
    pub fn new(limits: Limits, shortest: usize) -> Self {
        Self { limits, shortest, exhaustive: false, threads: 1, width: BATCH }
    }

    /// Searches below `units`, in their order. They have one depth, and none is the target.
    pub fn run<K: Kernel>(&self, kernel: &K, units: &[K::Node], watch: &Watch<'_>) -> Outcome {
        let state = self.search(kernel, units, watch);
        let moves = state.best.map(|target| self.path_to(kernel, &target));
        Outcome { counts: state.counts, moves, finished: !state.stopped }
    }

    fn search<K: Kernel>(&self, kernel: &K, units: &[K::Node], watch: &Watch<'_>) -> State<K::Node> {
        // Offers grow, since the first units are the largest and small ones fill batches only together.
        let (mut offers, mut rest, counts) = (Vec::new(), units, Counts::default());
        while let Some(offer) = rest.split_off(..(8 + offers.len()).min(rest.len())).filter(|offer| !offer.is_empty()) {
            offers.push(offer.iter().rev().copied().collect());
        }
        offers.reverse();
        let shared = Shared {
            state: Mutex::new(State { offers, busy: 0, waiting: 0, best: None, counts, stopped: false }),
            changed: Condvar::new(),
            unserved: AtomicUsize::new(0),
            bound: AtomicUsize::new(self.limits.bound),
            over: AtomicBool::new(false),
        };
        if self.threads > 1 {
            rayon::scope(|scope| (0..self.threads).for_each(|_| scope.spawn(|_| self.work(kernel, &shared, watch))));
        } else {
            self.work(kernel, &shared, watch);
        }
        shared.state.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn work<K: Kernel>(&self, kernel: &K, shared: &Shared<K::Node>, watch: &Watch<'_>) {
        let (mut stack, mut limits) = (Stack::new(kernel), self.limits.clone());
        while let Some(offer) = shared.take_offer() {
            offer.into_iter().for_each(|node| stack.push(node));
            while stack.len() > 0 && !shared.over.load(Relaxed) {
                limits.lower_bound_to(kernel.course(), shared.bound.load(Relaxed));
                let before = stack.counts.expanded;
                if let Some(target) = self.slice(&mut stack, &limits) {
                    self.record(shared, target);
                }
                if watch.should_stop_after(stack.counts.expanded - before) && stack.len() > 0 {
                    shared.update(|state| state.stopped |= !shared.over.swap(true, Relaxed));
                } else if shared.unserved.load(Relaxed) > 0 && stack.len() > 1 {
                    shared.update(|state| state.offers.push(stack.take_bottom(stack.len().div_ceil(16))));
                }
            }
            shared.update(|state| {
                state.busy -= 1;
                state.counts += std::mem::take(&mut stack.counts);
            });
        }
    }

    /// Searches for a short while, or until it meets the target.
    fn slice<K: Kernel>(&self, stack: &mut Stack<'_, K>, limits: &Limits) -> Option<K::Node> {
        for _ in 0..SLICE {
            let children = stack.expand_top(limits, self.width);
            let target = stack.target_among(children, self.shortest);
            if target.is_some() || stack.len() == 0 {
                return target.copied();
            }
        }
        None
    }

    fn record<N: Node>(&self, shared: &Shared<N>, target: N) {
        shared.update(|state| {
            if state.best.is_none_or(|best| target.depth() < best.depth()) {
                state.best = Some(target);
            }
        });
        if self.exhaustive {
            return;
        }
        if target.depth() <= self.shortest {
            shared.over.store(true, Relaxed);
        } else {
            shared.bound.fetch_min(target.depth() - 2, Relaxed);
        }
    }

    /// Nodes carry only their first moves. Searching again below those gives the next ones, at a tiny share of the cost.
    fn path_to<K: Kernel>(&self, kernel: &K, target: &K::Node) -> Vec<Direction> {
        let (length, mut trail) = (target.depth(), target.trail());
        let mut again = Self { width: self.width, ..Self::new(self.limits.clone(), length) };
        again.limits.lower_bound_to(kernel.course(), length);
        let (mut moves, mut node, mut stack) = (Vec::with_capacity(length), kernel.root(), Stack::new(kernel));
        loop {
            let known = moves.len();
            moves.extend((0..TRAIL_MOVES.min(length - known)).map(|index| trail_move(trail, index)));
            if moves.len() == length {
                return moves;
            }
            for index in 0..TRAIL_MOVES {
                stack.for_each_child(&again.limits, &[node], |child| {
                    if trail_move(child.trail(), index) == moves[known + index] {
                        node = *child;
                    }
                });
            }
            node.set_trail(0);
            again.limits.record_trail_after(moves.len());
            trail = again.search(kernel, &[node], &Watch::unlimited()).best.expect("the target lies below").trail();
        }
    }
}
