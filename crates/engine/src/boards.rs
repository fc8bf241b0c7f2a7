//! Boards without a search for a solution: random ones, those at each distance, and those along given moves.
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};
use std::sync::Arc;

use serde_json::{Map, Value, json};
use slidepdb_classic::{self as classic, Puzzle};
use slidepdb_puzzle::{Board, Metric, Objective, Random, Step, Tile};
use slidepdb_runtime::Observer;

use crate::defaults::MAX_WALK;
use crate::difficulty::too_few;
use crate::instance::Target;
use crate::request::Setting;
use crate::{Engine, Error, Instance, Named, Result, text};

/// A board that is still missing fails to turn up in so many tries for each known one once in 10¹³ times, if it is as
/// likely as they are.
const TRIES_PER_BOARD: usize = 30;

/// The hashes of the boards so far, where none may come twice.
pub(crate) struct Repeats(Option<HashSet<u64>>);

impl Repeats {
    /// The memory for each board, while the set grows.
    const BYTES: u64 = 32;

    pub fn is_new(&mut self, board: &Board) -> bool {
        self.0.as_mut().is_none_or(|seen| seen.insert(BuildHasherDefault::<DefaultHasher>::default().hash_one(board)))
    }
}

/// The boards at one distance from the goal after another, by breadth-first search.
pub struct Layers<'a> {
    layers: classic::Layers<'a>,
    observer: &'a dyn Observer,
    max_depth: Option<usize>,
    total: usize,
    is_whole: bool,
}

impl Layers<'_> {
    /// The distance of the present layer.
    pub fn depth(&self) -> usize {
        self.layers.depth()
    }

    /// The number of the present layer's boards.
    pub fn count(&self) -> usize {
        self.layers.count()
    }

    /// The number of boards in all layers so far.
    pub fn total(&self) -> usize {
        self.total
    }

    /// The present layer's boards.
    pub fn boards(&self) -> impl Iterator<Item = Board> {
        self.layers.boards()
    }

    /// Whether [`advance`](Self::advance) has found that no board is farther.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Goes on to the next layer, and says whether there is one within the largest depth.
    ///
    /// # Errors
    /// The next layer does not fit in memory, or the observer has cancelled the work.
    pub fn advance(&mut self) -> Result<bool> {
        if self.max_depth == Some(self.depth()) {
            return Ok(false);
        }
        self.is_whole = !self.layers.advance(self.observer)?;
        self.total += if self.is_whole { 0 } else { self.count() };
        Ok(!self.is_whole)
    }
}

/// A board with legal moves from it.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The board before the moves.
    pub board: Board,
    /// The blank's steps, one for each tile that slides.
    pub moves: Vec<Step>,
    /// What counts as one move.
    pub metric: Metric,
    target: Arc<Target>,
}

/// A board of a [`Replay`], with the move that has led to it.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The board.
    pub board: Board,
    /// Where the blank has gone, unless this is the first board.
    pub step: Option<Step>,
    /// The tiles that have slid, in order.
    pub tiles: Vec<Tile>,
    /// Whether the board is at the goal, or at the part of it that the request asks for.
    pub is_solved: bool,
}

impl Replay {
    /// The board before the moves, and after each.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        let mut board = self.board.clone();
        std::iter::once(&[][..]).chain(self.metric.moves(&self.moves)).map(move |steps| {
            let tiles = steps.iter().filter_map(|&step| board.step(self.puzzle(), step)).collect();
            Frame {
                step: steps.first().copied(),
                tiles,
                is_solved: self.target.objective.is_reached(&board),
                board: board.clone(),
            }
        })
    }

    /// Where the moves end, in words, unless that is the goal.
    pub fn miss(&self) -> Option<String> {
        let end = self.frames().last().filter(|end| !end.is_solved)?;
        Some(self.target.miss(self.metric.length(&self.moves), &end.board))
    }

    /// The fields that a record of one of its boards needs to be read back as the same problem. All replays of one
    /// engine have the same names.
    pub fn fields(&self) -> Map<String, Value> {
        let (Target { puzzle, criteria, .. }, mut fields) = (&*self.target, Map::new());
        fields.insert("goal".into(), json!(text::cells(&puzzle.layout, puzzle.goal())));
        fields.extend([("metric".into(), json!(criteria.metric.name())), ("only".into(), json!(criteria.only))]);
        fields.insert("groups".into(), json!(criteria.groups_in_words()));
        fields.extend(self.target.fields());
        fields
    }

    /// What counts as the goal, and as one move.
    pub fn objective(&self) -> &Objective {
        &self.target.objective
    }

    /// The rules, which also draw boards.
    pub fn puzzle(&self) -> &Puzzle {
        &self.target.puzzle
    }
}

impl Engine {
    /// That many boards that can reach the goal: uniform ones, or the ends of random walks of `walk` moves. If they are
    /// `unique`, none comes twice, and an error ends them if no other turns up. The request's seed gives the same boards
    /// in every release.
    ///
    /// # Errors
    /// The request has no size, the walk is longer than [`MAX_WALK`], the request's metric has no walk to count, or
    /// there are too few boards.
    pub fn random_boards(
        &self,
        walk: Option<usize>,
        (count, unique): (u64, bool),
    ) -> Result<impl Iterator<Item = Result<Board>>> {
        let (target, walk) = (self.sized_target()?, checked_walk(walk)?);
        if self.request.metric != Metric::Single && walk.is_none() {
            let [metric, walk, length] = ["metric", "walk", "length"].map(|name| self.request.spelling.option(name));
            return Err(Error::request(format!("{metric} goes with {walk} or {length}")));
        }
        let (puzzle, mut random) = (&target.puzzle, self.random());
        let orders = (1..=puzzle.goal().size().cells() as u64).try_fold(1, u64::checked_mul).unwrap_or(u64::MAX);
        if unique && self.request.is_plain() && count > orders / 2 {
            return Err(too_few(count, orders / 2));
        }
        let mut seen = self.repeats(count, unique)?;
        let mut boards = std::iter::repeat_with(move || match walk {
            Some(moves) => self.walk(target, puzzle.goal(), moves, &mut random),
            None => puzzle.random_board(&mut random),
        });
        Ok((0..count).map(move |done| {
            let tries = TRIES_PER_BOARD.saturating_mul(done as usize + 100);
            let lack = || Error::request(format!("{count} different boards are asked for, but only {done} turn up"));
            boards.by_ref().take(tries).find(|board| seen.is_new(board)).ok_or_else(lack)
        }))
    }

    /// What keeps `count` boards apart, if they are to be `unique`.
    pub(crate) fn repeats(&self, count: u64, unique: bool) -> Result<Repeats> {
        if unique {
            self.memory().check(format_args!("keeping {count} boards apart"), count.saturating_mul(Repeats::BYTES))?;
        }
        Ok(Repeats(unique.then(HashSet::new)))
    }

    /// The JSON line of `slidepdb random` for `board`, whose shortest solution may be known to have that `length`.
    ///
    /// # Errors
    /// The request has no size.
    pub fn random_record(&self, id: u64, board: &Board, length: Option<usize>) -> Result<Value> {
        let (target, mut record) = (self.sized_target()?, text::board_record(id, self.layout(), board));
        if let Some(length) = length {
            // The length is that to this goal, which `solve` reads back.
            record["goal"] = json!(text::cells(self.layout(), target.puzzle.goal()));
            record["length"] = json!(length);
            record["metric"] = json!(self.request.metric.name());
        }
        Ok(text::with_fields(record, &target.fields()))
    }

    /// The fields that the record of a board for the request's goal needs to be read back as the same problem.
    ///
    /// # Errors
    /// The request has no size.
    pub fn problem_fields(&self) -> Result<Map<String, Value>> {
        Ok(self.sized_target()?.fields())
    }

    /// The stream of the request's seed, or else a fresh one.
    pub(crate) fn random(&self) -> Random {
        Random::new(self.request.seed.unwrap_or_else(|| RandomState::new().hash_one(0)))
    }

    /// The layers from the goal on, up to `max_depth` or to the farthest boards.
    ///
    /// # Errors
    /// The request has no size.
    pub fn layers<'a>(&'a self, max_depth: Option<usize>, observer: &'a dyn Observer) -> Result<Layers<'a>> {
        self.note_unread("layers", |setting| setting == Setting::Metric, observer);
        let layers = classic::Layers::new(&self.sized_target()?.puzzle, self.request.metric, self.memory());
        Ok(Layers { total: layers.count(), layers, observer, max_depth, is_whole: false })
    }

    /// Reads `moves` from the board of `instance`, as [`check`](Self::check) does. They need not solve it.
    ///
    /// # Errors
    /// The board is invalid, or a move is illegal.
    pub fn replay(&self, instance: &Instance, moves: Option<&str>, observer: &dyn Observer) -> Result<Replay> {
        self.note_unread(
            "a board without a solution",
            |setting| setting.is_of_goal() || matches!(setting, Setting::Moves | Setting::Metric) && moves.is_some(),
            observer,
        );
        let (board, target) = self.valid(instance)?;
        self.note_input(instance, &target, observer);
        let moves = self.request.notation.read_steps(&target.puzzle, board, moves.unwrap_or_default());
        let moves = moves.map_err(|error| instance.locate(error.into()))?;
        Ok(Replay { board: board.clone(), moves, metric: target.criteria.metric, target })
    }
}

pub(crate) fn checked_walk(walk: Option<usize>) -> Result<Option<usize>> {
    if walk > Some(MAX_WALK) { Err(Error::request(format!("a walk has at most {MAX_WALK} moves"))) } else { Ok(walk) }
}
