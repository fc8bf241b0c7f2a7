//! One iteration of the plain IDA*: a board at a time, with bidirectional pathmax (Felner, Zahavi, Schaeffer and Holte
//! 2005), or a batch at a time.
use slidepdb_puzzle::{Board, Direction};

use super::{GenericIda, Open, allowed_moves};
use crate::pass::{Counter, LimitMonitor};
use crate::{Iteration, MAX_SOLUTIONS};

pub(super) struct IdaIteration<'a> {
    ida: &'a GenericIda,
    monitor: &'a LimitMonitor<'a>,
    counter: Counter<'a>,
    exhaustive: bool,
    board: Board,
    path: Vec<Direction>,
    pub iteration: Iteration,
    pub solutions: Vec<Vec<Direction>>,
    pub is_stopped: bool,
}

impl<'a> IdaIteration<'a> {
    pub fn run(
        ida: &'a GenericIda,
        start: &Board,
        bound: usize,
        exhaustive: bool,
        monitor: &'a LimitMonitor<'a>,
    ) -> Self {
        let iteration = Iteration { bound, split: false, expanded: 0, generated: 0 };
        let (counter, board, path, solutions) = (monitor.counter(), start.clone(), Vec::new(), Vec::new());
        let mut searched =
            Self { ida, monitor, counter, exhaustive, board, path, iteration, solutions, is_stopped: false };
        match ida.heuristic.batch_size() {
            ..=1 => _ = searched.visit(ida.root(start).state, ida.estimate(start)),
            boards => searched.visit_in_batches(boards),
        }
        searched
    }

    /// Takes as many nodes off a stack as have at most that many `boards` for children, and always one.
    fn visit_in_batches(&mut self, boards: usize) {
        let mut stack = vec![self.ida.root(&self.board)];
        while !stack.is_empty() && !self.is_stopped && (self.exhaustive || self.solutions.is_empty()) {
            let mut children = 0;
            let fitting = stack.iter().rev().take_while(|node| {
                children += allowed_moves(&self.ida.pruning.forward, node.state).count();
                children <= boards
            });
            let batch = stack.split_off(stack.len() - fitting.count().max(1));
            let (solved, parents): (Vec<Open>, _) = batch.into_iter().partition(|node| node.board == *self.ida.goal());
            self.solutions.extend(solved.into_iter().map(|node| node.path));
            self.iteration.expanded += parents.len() as u64;
            self.iteration.generated += self.ida.expand(&parents, self.iteration.bound, |child, _| stack.push(child));
            self.is_stopped =
                self.solutions.len() > MAX_SOLUTIONS || self.monitor.should_stop_after(parents.len() as u64);
        }
    }

    /// Searches below the board, which is within the bound, and returns its `estimate` as pathmax has raised it.
    fn visit(&mut self, state: u32, mut estimate: usize) -> usize {
        let (ida, moves_left) = (self.ida, self.iteration.bound - self.path.len());
        if self.board.blank() == ida.goal().blank() && self.board == *ida.goal() {
            self.solutions.push(self.path.clone());
            self.is_stopped |= self.solutions.len() > MAX_SOLUTIONS;
            return estimate;
        }
        self.iteration.expanded += 1;
        self.is_stopped |= self.counter.should_stop_after_one();
        for (direction, next) in allowed_moves(&ida.pruning.forward, state) {
            if self.is_stopped || estimate > moves_left || !(self.exhaustive || self.solutions.is_empty()) {
                break;
            }
            self.board.slide(direction);
            self.path.push(direction);
            self.iteration.generated += 1;
            let mut of_child = ida.estimate(&self.board).max(if ida.pathmax { estimate.saturating_sub(1) } else { 0 });
            if of_child < moves_left {
                of_child = self.visit(next, of_child);
            }
            self.path.pop();
            self.board.slide(direction.opposite());
            if ida.pathmax {
                estimate = estimate.max(of_child.saturating_sub(1));
            }
        }
        estimate
    }
}
