//! Gives each board its title and its goal. A goal belongs to the board before it; if the input begins with a goal,
//! each goal belongs to the boards after it.
use super::grid::Grid;
use super::labels::Role;
use super::shape::Sizes;
use crate::{Board, BoardError, Goal, Tile};

/// One board of the input, or why it is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The line where it starts, from 1.
    pub line: usize,
    /// The input's own name for it.
    pub id: Option<String>,
    /// The board.
    pub board: Result<Board, BoardError>,
    /// The goal that the input gives for it, or why that is none.
    pub goal: Option<Result<Goal, BoardError>>,
    /// Another way in which it could have been read, for the user to hear of.
    pub doubt: Option<&'static str>,
    /// Its text in the [column that was asked for](super::BoardReader::with_column), if it stands in a row or an object
    /// that has one.
    pub column: Option<String>,
}

impl Entry {
    pub(super) fn new(line: usize, id: Option<String>, board: Result<Board, BoardError>) -> Self {
        Self { line, id, board, goal: None, doubt: None, column: None }
    }

    pub(super) fn unreadable(line: usize, reason: &str) -> Self {
        Self::new(line, None, Err(BoardError::Unreadable(reason.into())))
    }
}

/// A goal as the input has it. A flat one takes its shape from its board.
#[derive(Clone)]
pub(super) enum GivenGoal {
    Named(Goal),
    Cells(Grid),
    Bad(BoardError),
}

/// A board whose goal may be yet to come.
struct Held {
    entry: Entry,
    grid: Grid,
    is_labelled: bool,
    /// The title above the first board. It is an id only if the next board has one too, and else the input's own.
    first_title: Option<String>,
}

#[derive(Default)]
pub(super) struct Entries {
    /// What the lines since the last board say of the next.
    pub role: Option<Role>,
    title: Option<(usize, String)>,
    held: Option<Held>,
    /// In an input that begins with a goal: the last goal, its line, and whether a board has had it.
    leading_goal: Option<(GivenGoal, usize, bool)>,
    /// Whether the last board that was handed on had a label, if it had no goal.
    last_without_goal: Option<bool>,
    pub has_boards: bool,
    pub next_id: Option<Tile>,
    pub ready: Vec<Entry>,
}

impl Entries {
    pub fn new() -> Self {
        Self { next_id: Some(1), ..Self::default() }
    }

    pub fn add_title(&mut self, line: usize, text: &str) {
        self.title = Some((line, text.trim().to_owned()));
    }

    /// Adds a row with named parts, which has its own goal or none.
    pub fn add_whole(&mut self, entry: Entry) {
        self.release();
        (self.title, self.role, self.last_without_goal) = (None, None, None);
        self.count(&entry);
        self.ready.push(entry);
    }

    pub fn add_grid(&mut self, mut grid: Grid, sizes: &Sizes, has_header: bool, doubt: Option<&'static str>) {
        if self.role == Some(Role::Goal) {
            let (line, goal) = (
                grid.line,
                if grid.is_small() {
                    GivenGoal::Cells(grid)
                } else {
                    GivenGoal::Bad(BoardError::UnknownShape(grid.rows.iter().map(Vec::len).sum()))
                },
            );
            return self.add_goal(line, goal, sizes);
        }
        let board = grid.numbered_board(sizes, self.next_id, has_header);
        let (mut entry, title) = (Entry { doubt, ..Entry::new(grid.line, grid.id.take(), board) }, self.title.take());
        let title = title.map(|(_, text)| text.trim_end_matches(':').trim_end().to_owned());
        if let Some(first) = self.held.as_mut().filter(|_| title.is_some()) {
            first.entry.id = first.entry.id.take().or(first.first_title.take());
        }
        self.release();
        let first_title = if self.has_boards {
            entry.id = entry.id.or(title);
            None
        } else {
            title
        };
        self.count(&entry);
        let held = self.held.insert(Held { entry, grid, is_labelled: self.role.take().is_some(), first_title });
        if let Some((goal, _, is_used)) = &mut self.leading_goal {
            held.take_goal(goal, sizes);
            *is_used = true;
        }
    }

    pub fn add_goal(&mut self, line: usize, goal: GivenGoal, sizes: &Sizes) {
        self.role = None;
        if !self.has_boards || self.leading_goal.is_some() {
            self.refuse_unused_goal();
            self.leading_goal = Some((goal, line, false));
            return;
        }
        match &mut self.held {
            Some(held) if held.entry.goal.is_none() && self.last_without_goal != Some(held.is_labelled) => {
                held.take_goal(&goal, sizes)
            }
            Some(held) if held.entry.goal.is_none() => {
                let reason = "it follows several boards, and may be for the last or for all; put it before them all, \
                              or put a goal after each";
                held.take_goal(&GivenGoal::Bad(BoardError::Unreadable(reason.into())), sizes);
            }
            _ => self.add_whole(Entry::unreadable(
                line,
                "this goal has no board; put it right after one, or before them all",
            )),
        }
    }

    /// Hands on the board that is held, unless its label shows that a goal is to come.
    pub fn pause(&mut self) {
        if self.role.is_none() && self.held.as_ref().is_some_and(|held| !held.is_labelled || held.entry.goal.is_some())
        {
            self.release();
        }
    }

    /// All that is left. Input without any board gives one entry that says so.
    pub fn finish(mut self, sizes: &Sizes) -> Vec<Entry> {
        // A goal that is all there is, as in a file for `--goal`, is a board like any other.
        if let Some((GivenGoal::Cells(grid), ..)) = self.leading_goal.take_if(|_| !self.has_boards) {
            self.add_grid(grid, sizes, false, None);
        }
        if let (Some(Role::Goal), Some(held)) = (self.role, &mut self.held) {
            held.entry.goal.get_or_insert(Err(BoardError::Unreadable("no board follows its label".into())));
        }
        self.release();
        match self.title.take() {
            _ if !self.has_boards => {
                self.ready.push(Entry::unreadable(1, "no board was found; write one as 7 2 4/5 0 6/8 3 1"))
            }
            Some((line, text)) if !text.ends_with(':') => {
                self.ready.push(Entry::unreadable(line, "this is no board, nor the title of one"))
            }
            _ => {}
        }
        self.refuse_unused_goal();
        self.ready
    }

    fn refuse_unused_goal(&mut self) {
        if let Some((_, line, false)) = self.leading_goal {
            self.release();
            self.ready.push(Entry::unreadable(
                line,
                "the input begins with a goal, so each is for the boards after it, and this has none",
            ));
        }
    }

    fn count(&mut self, entry: &Entry) {
        self.has_boards = true;
        self.next_id = entry.id.as_ref().and_then(|id| id.parse::<Tile>().ok()?.checked_add(1));
    }

    fn release(&mut self) {
        if let Some(Held { entry, is_labelled, .. }) = self.held.take() {
            self.last_without_goal = entry.goal.is_none().then_some(is_labelled);
            self.ready.push(entry);
        }
    }
}

impl Held {
    /// Of a board and its goal, one that is flat takes the other's shape.
    fn take_goal(&mut self, goal: &GivenGoal, sizes: &Sizes) {
        let like = |other: Option<&Board>| Sizes { hinted: other.map(Board::size).or(sizes.hinted), ..sizes.clone() };
        let goal = match goal {
            GivenGoal::Named(named) => Ok(named.clone()),
            GivenGoal::Bad(error) => Err(error.clone()),
            GivenGoal::Cells(grid) => {
                let goal = grid.board(&like(self.entry.board.as_ref().ok()));
                if let Ok(board) = self.grid.board(&like(goal.as_ref().ok())) {
                    self.entry.board = Ok(board);
                }
                goal.map(Goal::Board)
            }
        };
        self.entry.goal = Some(goal);
    }
}
