//! The record of a search, step by step.
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::Problem;
use crate::node::Node;

/// What became of a node when it was generated. Numbers are those of other nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It went into OPEN.
    Opened,
    /// It was dropped, since its state had been reached before.
    Known,
    /// It went into OPEN, in place of this node with a longer path.
    Replaced(usize),
    /// It went into OPEN, and this node with a longer path left CLOSED.
    Reopened(usize),
    /// It was dropped, since its `f` is beyond the bound or cannot beat the best solution.
    Cut,
    /// Branch and bound took it as the best solution so far.
    Best,
}

/// What a step does with the node that it takes from OPEN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It generates the node's children.
    Expand,
    /// It finds the node to be a goal.
    Goal,
    /// It leaves the node, which is at the depth limit.
    Leave,
    /// It drops the node and all of OPEN, which cannot beat the best solution.
    Discard,
    /// Nothing: a limit ended the search.
    Stop,
}

/// A node of the search tree.
pub struct TraceNode<P: Problem> {
    /// Its state.
    pub state: P::State,
    /// The number of its parent.
    pub parent: Option<usize>,
    /// The move from there.
    pub last_move: Option<P::Move>,
    /// The moves from the start.
    pub g: usize,
    /// The estimate, or 0 for an algorithm that uses none.
    pub h: usize,
    /// `g + h`; for greedy search `h`, and for weighted A* `g + weight × h`.
    pub f: f64,
    /// What became of it.
    pub fate: Fate,
}

/// One turn of an algorithm's loop. Nodes are given by their numbers.
#[derive(Clone, Debug)]
pub struct TraceStep {
    /// The first node of OPEN.
    pub node: usize,
    /// What is done with it.
    pub action: Action,
    /// The nodes that the step generates.
    pub children: Range<usize>,
    /// The iteration's bound, for IDA* and iterative deepening.
    pub bound: Option<usize>,
    /// How OPEN and CLOSED differ from those of the step before.
    pub changes: [ListChange; 2],
}

impl TraceStep {
    /// OPEN and CLOSED as each of a trace's `steps` begins, from their changes. OPEN is in the order in which
    /// it would be taken. As CLOSED, IDA* and iterative deepening keep only the present path.
    pub fn replay_lists(steps: &[Self]) -> impl Iterator<Item = [Vec<usize>; 2]> {
        steps.iter().scan([Vec::new(), Vec::new()], |lists, step| {
            step.changes.iter().zip(&mut *lists).for_each(|(change, list)| change.apply(list));
            Some(lists.clone())
        })
    }
}

/// What turns one list of nodes into the next. The nodes that both have are in the same order.
#[derive(Clone, Debug)]
pub struct ListChange {
    /// The places of the nodes that leave, the last first.
    pub removed: Vec<usize>,
    /// The places and the numbers of the nodes that come, the first first.
    pub inserted: Vec<(usize, usize)>,
}

impl ListChange {
    fn between(old: &[usize], new: &[usize]) -> Self {
        let [in_old, in_new] = [old, new].map(|list| list.iter().collect::<FxHashSet<_>>());
        Self {
            removed: (0..old.len()).rev().filter(|&place| !in_new.contains(&old[place])).collect(),
            inserted: new.iter().copied().enumerate().filter(|(_, number)| !in_old.contains(number)).collect(),
        }
    }

    /// Turns `list` into the next.
    pub fn apply(&self, list: &mut Vec<usize>) {
        self.removed.iter().for_each(|&place| _ = list.remove(place));
        self.inserted.iter().for_each(|&(place, number)| list.insert(place, number));
    }
}

/// All nodes and steps of a search.
pub struct Trace<P: Problem> {
    /// By number, which is the order in which they were made. Each iteration has a root of its own.
    pub nodes: Vec<TraceNode<P>>,
    /// In order.
    pub steps: Vec<TraceStep>,
}

impl<P: Problem> Default for Trace<P> {
    fn default() -> Self {
        Self { nodes: Vec::new(), steps: Vec::new() }
    }
}

/// Makes a trace, whose memory is linear in its steps.
pub(crate) struct Recorder<P: Problem> {
    trace: Trace<P>,
    /// OPEN and CLOSED of the last step.
    lists: [Vec<usize>; 2],
    node_bytes: u64,
}

impl<P: Problem> Recorder<P> {
    pub fn new(node_bytes: u64) -> Self {
        Self { trace: Trace::default(), lists: Default::default(), node_bytes }
    }

    pub fn into_trace(self) -> Trace<P> {
        self.trace
    }

    /// What its nodes count towards the memory limit.
    pub fn bytes(&self) -> u64 {
        self.trace.nodes.len() as u64 * self.node_bytes
    }

    pub fn add_node(&mut self, node: &Node<P>, f: f64) {
        let Node { last_move, g, h, .. } = *node;
        let (state, parent) = (node.state.clone(), node.parent.as_ref().map(|parent| parent.number));
        self.trace.nodes.push(TraceNode { state, parent, last_move, g, h, f, fate: Fate::Opened });
    }

    pub fn begin_step(&mut self, node: &Node<P>, open: Vec<usize>, bound: Option<usize>) {
        let Trace { nodes, steps } = &mut self.trace;
        let closed = match steps.last() {
            Some(last) if bound.is_none() => {
                let children = &nodes[last.children.clone()];
                let stays = |number: &usize| children.iter().all(|child| child.fate != Fate::Reopened(*number));
                self.lists[1].iter().copied().chain([last.node]).filter(stays).collect()
            }
            _ => {
                let mut path: Vec<usize> = node.path().skip(1).map(|ancestor| ancestor.number).collect();
                path.reverse();
                path
            }
        };
        let before = std::mem::replace(&mut self.lists, [open, closed]);
        steps.push(TraceStep {
            node: node.number,
            action: Action::Stop,
            children: nodes.len()..nodes.len(),
            bound,
            changes: [0, 1].map(|list| ListChange::between(&before[list], &self.lists[list])),
        });
    }

    pub fn act(&mut self, action: Action) {
        if let Some(step) = self.trace.steps.last_mut() {
            (step.action, step.children.end) = (action, self.trace.nodes.len());
        }
    }

    pub fn set_fate(&mut self, node: &Node<P>, fate: Fate) {
        self.trace.nodes[node.number].fate = fate;
    }

    pub fn mark_goal(&mut self, node: &Node<P>) {
        if self.trace.steps.last().is_some_and(|step| step.node == node.number) {
            self.act(Action::Goal);
        } else {
            self.set_fate(node, Fate::Best);
        }
    }
}
