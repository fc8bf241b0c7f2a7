//! One depth-first pass over everything within some cutoffs, on one thread or many.
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use slidepdb_puzzle::Direction;
use slidepdb_runtime::lock;

use super::monitor::LimitMonitor;
use super::prefix::{Prefix, PrefixReplayer};
use super::stack::{Counts, Stack};
use crate::kernel::space::{Cutoffs, TRAIL_MOVES, Trail};
use crate::kernel::{Kernel, Node};

/// The batches between two looks at the clock and at the other threads.
const SLICE: usize = 64;

#[derive(Clone)]
pub(crate) struct Pass {
    pub cutoffs: Cutoffs,
    /// No solution is shorter, so after one of this length nothing is left to search.
    pub shortest: usize,
    /// Whether it goes on to the end. Otherwise the first solution ends it.
    pub exhaustive: bool,
    pub threads: usize,
    /// The most parents in a batch, if the kernel takes as many.
    pub width: usize,
}

/// Nodes to search below, in offers for one thread each. Offers and their nodes are taken from the end.
pub(crate) struct Work<N>(Vec<Vec<N>>);

impl<N: Node> Work<N> {
    /// The work below `nodes`, in their order. None may be the target.
    pub fn new(mut nodes: &[N]) -> Self {
        // Offers grow, since the first nodes are the largest and small ones fill batches only together.
        let mut offers: Vec<Vec<N>> = Vec::new();
        while let Some(offer) = nodes.split_off(..(8 + offers.len()).min(nodes.len())).filter(|offer| !offer.is_empty())
        {
            offers.push(offer.iter().rev().copied().collect());
        }
        offers.iter_mut().for_each(|offer| offer.sort_by_key(Node::depth));
        offers.reverse();
        Self(offers)
    }

    /// The work below `nodes` of one depth, in their order, for one thread, whose batches then stay full to the end.
    pub fn undivided(mut nodes: Vec<N>) -> Self {
        nodes.reverse();
        Self(vec![nodes])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &N> {
        self.0.iter().flatten().rev()
    }
}

pub(crate) struct PassResult<N> {
    pub counts: Counts,
    /// The length of the shortest solutions met, and their trails: all of them in an exhaustive pass.
    pub targets: Option<(usize, BTreeSet<u64>)>,
    /// What is left if the pass has ended early. Outside that, it has missed no shorter solution within its cutoffs.
    pub unfinished: Work<N>,
}

impl<N: Node> PassResult<N> {
    /// The first moves of the shortest solutions met, where trails were recorded from `start` on.
    pub fn ways_below(&self, start: &Prefix) -> impl Iterator<Item = Prefix> {
        let targets = self.targets.iter().flat_map(|(length, trails)| trails.iter().map(|&trail| (*length, trail)));
        targets.map(|(length, trail)| start.towards(length, trail, TRAIL_MOVES))
    }

    /// One of the shortest solutions met, for a pass from the root.
    pub fn moves<K: Kernel<Node = N>>(&self, kernel: &K, pass: &Pass) -> Option<Vec<Direction>> {
        let (length, way) = (self.targets.as_ref()?.0, self.ways_below(&Prefix::default()).next()?);
        solutions(kernel, &Pass { exhaustive: false, ..pass.clone() }, length, vec![way], 1).pop()
    }
}

/// What the threads of a pass share.
struct Shared<N> {
    state: Mutex<State<N>>,
    changed: Condvar,
    /// The waiting threads beyond the offers, to be read without the lock of `state`.
    unserved: AtomicUsize,
    over: AtomicBool,
}

struct State<N> {
    /// The outcome so far. Its unfinished work grows when busy threads give nodes up for waiting ones.
    outcome: PassResult<N>,
    busy: usize,
    waiting: usize,
}

impl<N> Shared<N> {
    fn lock(&self) -> MutexGuard<'_, State<N>> {
        lock(&self.state)
    }

    fn update(&self, change: impl FnOnce(&mut State<N>)) {
        let mut state = self.lock();
        change(&mut state);
        self.unserved.store(state.waiting.saturating_sub(state.outcome.unfinished.0.len()), Relaxed);
        if state.waiting > 0 {
            self.changed.notify_all();
        }
    }

    /// Waits for an offer. `None` when the pass is over, or no thread is left to make one.
    fn take_offer(&self) -> Option<Vec<N>> {
        let mut state = self.lock();
        state.waiting += 1;
        self.unserved.store(state.waiting.saturating_sub(state.outcome.unfinished.0.len()), Relaxed);
        let idle = |state: &mut State<N>| state.outcome.unfinished.0.is_empty() && state.busy > 0;
        let mut state = self.changed.wait_while(state, idle).unwrap_or_else(PoisonError::into_inner);
        state.waiting -= 1;
        let offer = state.outcome.unfinished.0.pop_if(|_| !self.over.load(Relaxed))?;
        state.busy += 1;
        Some(offer)
    }
}

/// Ends the pass if its thread panics, as it does when an observer does. The other threads would wait for that one.
struct EndOnPanic<'a, N>(&'a Shared<N>);

impl<N> Drop for EndOnPanic<'_, N> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.over.store(true, Relaxed);
            self.0.update(|state| state.busy = state.busy.saturating_sub(1));
        }
    }
}

impl Pass {
    pub fn new(cutoffs: Cutoffs, shortest: usize) -> Self {
        Self { cutoffs, shortest, exhaustive: false, threads: 1, width: usize::MAX }
    }

    pub fn run<K: Kernel>(&self, kernel: &K, work: Work<K::Node>, monitor: &LimitMonitor<'_>) -> PassResult<K::Node> {
        let outcome = PassResult { counts: Counts::default(), targets: None, unfinished: work };
        let shared = Shared {
            state: Mutex::new(State { outcome, busy: 0, waiting: 0 }),
            changed: Condvar::new(),
            unserved: AtomicUsize::new(0),
            over: AtomicBool::new(false),
        };
        if self.threads > 1 {
            rayon::scope(|scope| (0..self.threads).for_each(|_| scope.spawn(|_| self.work(kernel, &shared, monitor))));
        } else {
            self.work(kernel, &shared, monitor);
        }
        let mut outcome = shared.state.into_inner().unwrap_or_else(PoisonError::into_inner).outcome;
        if !self.exhaustive && outcome.targets.as_ref().is_some_and(|&(length, _)| length <= self.shortest) {
            outcome.unfinished.0.clear();
        }
        outcome
    }

    fn work<K: Kernel>(&self, kernel: &K, shared: &Shared<K::Node>, monitor: &LimitMonitor<'_>) {
        let mut stack = Stack::new(kernel);
        while let Some(offer) = shared.take_offer() {
            let _guard = EndOnPanic(shared);
            stack.push(&offer);
            while stack.len() > 0 && !shared.over.load(Relaxed) {
                let before = stack.counts.expanded;
                self.slice(&mut stack, shared, monitor.expansions_left());
                if monitor.should_stop_after(stack.counts.expanded - before) || monitor.is_time_to_save() {
                    shared.over.store(true, Relaxed);
                } else if shared.unserved.load(Relaxed) > 0 && stack.len() > 1 {
                    shared.update(|state| state.outcome.unfinished.0.push(stack.take_bottom(stack.len().div_ceil(16))));
                }
            }
            shared.update(|state| {
                state.busy -= 1;
                state.outcome.counts += std::mem::take(&mut stack.counts);
                if stack.len() > 0 {
                    state.outcome.unfinished.0.push(stack.take_bottom(stack.len()));
                }
            });
        }
    }

    /// Searches for a short while, or until it meets the target or has made `most` expansions.
    fn slice<K: Kernel>(&self, stack: &mut Stack<'_, K>, shared: &Shared<K::Node>, most: u64) {
        let before = stack.counts.expanded;
        for _ in 0..SLICE {
            let children = stack.expand_top(&self.cutoffs, self.width);
            let met =
                stack.targets_among(children, self.shortest).inspect(|target| self.record(shared, target)).count();
            if met > 0 || stack.len() == 0 || stack.counts.expanded - before >= most {
                return;
            }
        }
    }

    fn record<N: Node>(&self, shared: &Shared<N>, target: &N) {
        shared.update(|state| match &mut state.outcome.targets {
            Some((length, trails)) if *length == target.depth() && self.exhaustive => _ = trails.insert(target.trail()),
            Some((length, _)) if *length <= target.depth() => {}
            longer => *longer = Some((target.depth(), BTreeSet::from([target.trail()]))),
        });
        shared.over.fetch_or(!self.exhaustive, Relaxed);
    }
}

/// The solutions of `length` below the prefixes `open`, where `pass` met them: all if it is exhaustive, or else one a
/// prefix. It stops at `most`.
pub(crate) fn solutions<K: Kernel>(
    kernel: &K,
    pass: &Pass,
    length: usize,
    mut open: Vec<Prefix>,
    most: usize,
) -> Vec<Vec<Direction>> {
    let mut again = Pass { threads: 1, shortest: length, ..pass.clone() };
    again.cutoffs.lower_bound_to(kernel.space(), length);
    let (mut replayer, mut found) = (PrefixReplayer::new(kernel, &again.cutoffs), Vec::new());
    while let Some(prefix) = open.pop().filter(|_| found.len() < most) {
        if prefix.depth() == length {
            found.push(prefix.into());
            continue;
        }
        let node = replayer.node(&prefix, 0).expect("the pass came this way");
        again.cutoffs.trail = Trail::new(prefix.depth(), TRAIL_MOVES);
        open.extend(again.run(kernel, Work::new(&[node]), &LimitMonitor::unlimited()).ways_below(&prefix));
    }
    found
}
