//! `slidepdb check`
use anyhow::Result;
use serde_json::json;
use slidepdb_puzzle::{Board, Notation};

use super::{InputArguments, MovesArgument};
use crate::exit::Status;
use crate::output::{Format, Output, printable};

/// Say whether boards can be solved and why, and whether a solution works
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb check \"1 2 3/4 8 5/7 0 6\" --goal last
  slidepdb check \"1 2 0/3 4 5/6 7 8\" --solution L2")]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// Moves to try: letters such as RRD or R2D, words, or tile numbers
    #[arg(long, value_name = "MOVES")]
    solution: Option<String>,
    #[command(flatten)]
    moves: MovesArgument,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let (goal, input) = arguments.input.open()?;
    let (mut output, mut status) = (Output::new(format), Status::Done);
    input.for_each(|id, line, board| {
        let boards = board.and_then(|board| Ok((goal.board(board.size())?, board)));
        let pair = boards.as_ref().ok();
        let solvable = pair.map(|(goal, board)| board.can_reach(goal));
        let verdict = pair
            .zip(arguments.solution.as_ref())
            .map(|((goal, board), text)| try_moves(board, goal, text, arguments.moves.notation()));
        let state = solvable.map_or("invalid", |solvable| if solvable { "solvable" } else { "unsolvable" });
        let error = boards.as_ref().err().map(|error| format!("line {line}: {error}"));
        let reason = pair.map(|(goal, board)| reason(board, goal));
        let record = json!({
            "id": id,
            "size": pair.map(|(_, board)| board.size().to_string()),
            "board": pair.map(|(_, board)| board.tiles()),
            "goal": pair.map(|(goal, _)| goal.tiles()),
            "status": state,
            "inversions": pair.map(|(goal, board)| board.inversions(goal)),
            "blank_rows": pair.map(|(goal, board)| blank_rows(board, goal)),
            "reason": reason,
            "solves": verdict.as_ref().map(Result::is_ok),
            "length": verdict.as_ref().and_then(|verdict| verdict.as_ref().ok()).map(|(length, _)| length),
            "error": error.as_ref().or(verdict.as_ref().and_then(|verdict| verdict.as_ref().err())),
        });
        if solvable != Some(true) || matches!(verdict, Some(Err(_))) {
            status = Status::BadBoard;
        }
        Ok(output.print(&record, || {
            let hint = pair
                .filter(|_| solvable == Some(false))
                .map(|(_, board)| super::other_goals_hint(board))
                .unwrap_or_default();
            let detail = reason.map_or_else(
                || format!(": {}", error.unwrap_or_default()),
                |reason| format!(" for the goal {goal}: {reason}"),
            );
            let moves = match verdict {
                Some(Ok((length, notation))) => {
                    format!("\n  the {length} moves solve it, read as {}", meaning(notation))
                }
                Some(Err(why)) => format!("\n  {}", printable(&why)),
                None => String::new(),
            };
            printable(&format!("{id}: {state}{detail}{hint}")) + &moves
        })?)
    })?;
    Ok(status)
}

fn blank_rows(board: &Board, goal: &Board) -> usize {
    let row = |board: &Board| board.blank() / board.size().width();
    row(board).abs_diff(row(goal))
}

fn reason(board: &Board, goal: &Board) -> String {
    let (inversions, rows) = (board.inversions(goal), blank_rows(board, goal));
    let parity = |count: usize| if count.is_multiple_of(2) { "even" } else { "odd" };
    if board.size().width() % 2 == 1 {
        format!(
            "{inversions} inversions, which is {}. At an odd width every move keeps that, and the goal has none",
            parity(inversions)
        )
    } else {
        format!(
            "{inversions} inversions, plus {rows} for the rows between the blank and its goal cell, is {}. At an even width \
             every move keeps that, and the goal has 0",
            parity(inversions + rows)
        )
    }
}

fn meaning(notation: Notation) -> &'static str {
    match notation {
        Notation::Tile => "the tiles' directions",
        Notation::Numbers => "tile numbers",
        _ => "the blank's directions",
    }
}

/// The number of moves and their notation, or why they do not solve the board.
fn try_moves(board: &Board, goal: &Board, text: &str, notation: Notation) -> Result<(usize, Notation), String> {
    let attempt = |notation: Notation| {
        let moves = notation.read(board, text).map_err(|error| error.to_string())?;
        let end = board.after(&moves).map_err(|error| error.to_string())?;
        if end == *goal {
            Ok((moves.len(), notation))
        } else {
            Err(format!("the {} moves end at {end}, not at the goal", moves.len()))
        }
    };
    let notation = notation.of_text(text);
    attempt(notation).map_err(|why| {
        let (other, flag) =
            if notation == Notation::Tile { (Notation::Blank, "blank") } else { (Notation::Tile, "tile") };
        let hint = if attempt(other).is_ok() { format!("; with --moves {flag} they solve it") } else { String::new() };
        format!("{why}, read as {}{hint}", meaning(notation))
    })
}
