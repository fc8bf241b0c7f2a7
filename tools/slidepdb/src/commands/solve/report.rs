//! Prints each board's result, and a batch's totals.
use std::io;
use std::time::Duration;

use serde_json::{Value, json};
use slidepdb_pdb::MAX_CELLS;
use slidepdb_puzzle::{Board, Entry, Goal};
use slidepdb_solver::{MAX_SOLUTIONS, Solution};

use super::arguments::{Arguments, name_of};
use crate::commands::{other_goals_hint, reachable_goals};
use crate::console::say;
use crate::exit::Status;
use crate::output::{Format, Output, hash, printable};

pub enum Outcome {
    Searched(Solution),
    Unsolvable,
    Invalid { cause: String, status: Status },
}

pub struct Report<'a> {
    arguments: &'a Arguments,
    goal: &'a Goal,
    output: Output,
    pub status: Status,
    boards: u64,
    /// Over the boards that were solved optimally.
    optimal: u64,
    moves: usize,
    expanded: u64,
    time: Duration,
}

impl<'a> Report<'a> {
    pub fn new(arguments: &'a Arguments, goal: &'a Goal, format: Format) -> Self {
        let (output, status, time) = (Output::new(format), Status::Done, Duration::ZERO);
        Self { arguments, goal, output, status, boards: 0, optimal: 0, moves: 0, expanded: 0, time }
    }

    pub fn print(&mut self, entry: &Entry, outcome: &Outcome) -> io::Result<()> {
        self.boards += 1;
        let id = entry.id.clone().unwrap_or_else(|| self.boards.to_string());
        let board = entry.board.as_ref().ok();
        let (state, status, error) = match outcome {
            Outcome::Searched(solution) if solution.moves.is_none() => ("stopped", Status::Limit, None),
            Outcome::Searched(solution) => {
                let state = if solution.is_optimal() { "optimal" } else { "found" };
                (state, if solution.stopped { Status::Limit } else { Status::Done }, None)
            }
            Outcome::Unsolvable => ("unsolvable", Status::BadBoard, board.map(|board| self.why_unsolvable(board))),
            Outcome::Invalid { cause, status } => ("invalid", *status, Some(cause.clone())),
        };
        let error = error.map(|cause| format!("line {}: {cause}", entry.line));
        self.status = self.status.max(status);
        let solution = if let Outcome::Searched(solution) = outcome { Some(solution) } else { None };
        let moves = board.zip(solution.and_then(|solution| solution.moves.as_ref()));
        let notation = self.arguments.moves.notation();
        let moves = moves.map(|(board, moves)| notation.write(board, moves));
        let all =
            board.zip(solution.and_then(|solution| solution.all.as_ref())).filter(|_| self.arguments.all_solutions);
        let all: Option<Vec<String>> =
            all.map(|(board, all)| all.iter().map(|moves| notation.write(board, moves)).collect());

        let tables = solution.iter().flat_map(|solution| &solution.tables);
        let stages = solution.iter().flat_map(|solution| &solution.stages);
        let mut record = json!({
            "id": id,
            "size": board.map(|board| board.size().to_string()),
            "board": board.map(Board::tiles),
            "goal": board.and_then(|board| self.goal.board(board.size()).ok()).as_ref().map(Board::tiles),
            "status": state,
            "length": solution.and_then(Solution::length),
            "lower_bound": solution.map(|solution| solution.lower_bound),
            "moves": moves,
            "expanded": solution.map(Solution::expanded),
            "generated": solution.map(Solution::generated),
            "seconds": solution.map(|solution| solution.time.as_secs_f64()),
            "error": error,
            "notation": name_of(&self.arguments.moves.moves),
            "algorithm": name_of(&self.arguments.algorithm),
            "tables": tables.map(|(name, sum)| json!({"name": name, "hash": hash(*sum)})).collect::<Value>(),
            "stages": stages.map(|stage| json!({"name": stage.name, "moves": stage.moves})).collect::<Value>(),
            "version": env!("CARGO_PKG_VERSION"),
        });
        if self.arguments.all_solutions || self.arguments.count_solutions {
            record["solution_count"] = json!(solution.and_then(|solution| solution.all.as_ref()).map(Vec::len));
        }
        if self.arguments.all_solutions {
            record["solutions"] = json!(all);
        }
        if self.arguments.iterations {
            let iterations = solution.iter().flat_map(|solution| &solution.iterations);
            record["iterations"] = iterations
                .map(|one| json!({"bound": one.bound, "expanded": one.expanded, "generated": one.generated, "split": one.split}))
                .collect();
        }
        let (goal, arguments) = (self.goal, self.arguments);
        self.output.print(&record, || match solution {
            Some(solution) => format!(
                "{}: {}",
                printable(&id),
                describe(solution, &all.unwrap_or_else(|| moves.into_iter().collect()), goal, arguments)
            ),
            None => printable(&format!("{id}: {state}: {}", error.unwrap_or_default())),
        })?;

        if let Some(solution) = solution.filter(|solution| solution.is_optimal()) {
            self.optimal += 1;
            self.moves += solution.lower_bound;
            self.expanded += solution.expanded();
            self.time += solution.time;
        }
        Ok(())
    }

    /// A goal is never switched silently, but a user who meant another one should hear of it before a long search.
    pub fn hint_at_nearer_goal(&self, board: &Board) {
        let Ok(goal) = self.goal.board(board.size()) else { return };
        let distance = board.manhattan_distance(&goal);
        let is_far_nearer = |other: &Board| 3 * board.manhattan_distance(other) + 3 < distance;
        let nearer = reachable_goals(board).find(|(_, other)| is_far_nearer(other));
        if let Some((name, _)) = nearer.filter(|_| board.can_reach(&goal)) {
            say(&format!(
                "note: {board} is far nearer to the goal {name} than to {}; for that, add --goal {name}",
                self.goal
            ));
        }
    }

    fn why_unsolvable(&self, board: &Board) -> String {
        format!("the board has the wrong parity for the goal {}{}", self.goal, other_goals_hint(board))
    }

    pub fn print_totals(&self) {
        if self.boards > 1 && self.optimal > 0 {
            let (count, seconds) = (self.optimal as f64, self.time.as_secs_f64());
            say(&format!(
                "{} of {} boards optimal: {} moves, {} expanded, {seconds:.3} s; mean {:.2} moves, {:.0} expanded, {:.6} s",
                self.optimal,
                self.boards,
                self.moves,
                self.expanded,
                self.moves as f64 / count,
                self.expanded as f64 / count,
                seconds / count,
            ));
        }
    }
}

fn describe(solution: &Solution, moves: &[String], goal: &Goal, arguments: &Arguments) -> String {
    let verdict = match solution.length() {
        Some(1) if solution.is_optimal() => "1 move, optimal".to_owned(),
        Some(length) if solution.is_optimal() => format!("{length} moves, optimal"),
        Some(length) => format!("{length} moves, not proven shortest; at least {} are needed", solution.lower_bound),
        None => format!("stopped without a solution; at least {} moves are needed", solution.lower_bound),
    };
    let mut text =
        format!("{verdict} (goal {goal}, {} expanded, {:.3} s)", solution.expanded(), solution.time.as_secs_f64());
    if arguments.all_solutions || arguments.count_solutions {
        let unknown = || {
            format!("unknown; they are listed for optimal results on up to {MAX_CELLS} cells, up to {MAX_SOLUTIONS}")
        };
        text += &format!(
            "\n  shortest solutions: {}",
            solution.all.as_ref().map_or_else(unknown, |all| all.len().to_string())
        );
    }
    let label = ["the blank goes", "the tiles go", "slide tiles"][arguments.moves.moves as usize];
    for moves in moves.iter().filter(|moves| !moves.is_empty()) {
        text += &format!("\n  {label} {moves}");
    }
    let mut done = 0;
    for stage in &solution.stages {
        text += &format!("\n  moves {} to {}: {}", done + 1, done + stage.moves, stage.name);
        done += stage.moves;
    }
    for one in solution.iterations.iter().filter(|_| arguments.iterations) {
        let method = if one.split { " (split)" } else { "" };
        text += &format!(
            "\n  bound {:>3}: {:>13} expanded {:>13} generated{method}",
            one.bound, one.expanded, one.generated
        );
    }
    text
}
