//! Reads boards as people write them, in three stages: [text] to tokens, tokens to [groups] that are boards, and the
//! [roles] of those. `docs/boards.md` gives the rules.
mod groups;
mod roles;
mod text;

use std::str::FromStr;

use self::groups::{Line, Rows, Sizes, is_mostly_words, is_words};
use self::roles::{Cells, Columns, Fields, GivenGoal, Role, json_objects, labelled_parts, unclear};
pub use self::roles::{Entry, Settings};
use self::text::{
    ARROW, Joiner, Lines, MAX_LINE_BYTES, Token, is_rule, separates, tokens, without_comment, without_markup,
};
use crate::{Board, BoardError, Dimensions, Goal, Layout, Size};

const UNINDEXED: &str = "this is read as a board, but may be the header that pandas writes; if it is, delete it, and \
                         if not, write `board` above it";

/// Turns lines of text into boards, holding no more than a few boards' lines at a time.
///
/// ```
/// let entries = slidepdb_puzzle::BoardReader::new(None).read_all("A title\n7 2 4\n5 _ 6\n8 3 1\n");
/// assert_eq!(entries[0].board, "7,2,4,5,0,6,8,3,1".parse());
/// ```
#[derive(Default)]
pub struct BoardReader {
    lines: Lines,
    joiner: Joiner,
    columns: Option<Columns>,
    /// The name of the column that entries are to have.
    asked: Option<String>,
    /// The last header.
    header: Option<String>,
    /// A first line that is a header or a board, as the next will tell, with its number.
    undecided: Option<(usize, String, Columns)>,
    rows: Rows,
}

impl BoardReader {
    /// `layout` may be just an optional [`Size`]. With a size, every board must have it. Without one, a board's shape
    /// comes from the input or is square.
    pub fn new(layout: impl Into<Layout>) -> Self {
        Self { rows: Rows::new(Sizes { layout: layout.into(), hinted: None }), ..Self::default() }
    }

    /// Gives each entry its text in the column, or under the key, that has this `name`.
    pub fn with_column(self, name: Option<&str>) -> Self {
        Self { asked: name.map(str::to_owned), ..self }
    }

    /// Takes each second board for the goal of the first, if boards come `in_pairs`.
    pub fn in_pairs(mut self, in_pairs: bool) -> Self {
        self.rows.entries.pairs.are_given = in_pairs;
        self
    }

    /// Reads all of `text`.
    pub fn read_all(mut self, text: &str) -> Vec<Entry> {
        let mut entries = self.push(text);
        entries.extend(self.finish());
        entries
    }

    /// Takes more `text`, which may end anywhere, and returns the boards that it completes. A board mostly comes late,
    /// since the next lines might be another of its rows, or its goal.
    pub fn push(&mut self, text: &str) -> Vec<Entry> {
        let mut lines = std::mem::take(&mut self.lines);
        lines.push(text, |number, line| self.take_raw_line(number, line));
        self.lines = lines;
        std::mem::take(&mut self.rows.entries.pairs.ready)
    }

    /// Whether a line is so far beyond the limit that its end is not worth waiting for.
    pub fn is_endless(&self) -> bool {
        self.lines.is_endless()
    }

    /// Returns the board that is being held back, if it is whole. For input that has paused, as when it is typed.
    pub fn pause(&mut self) -> Vec<Entry> {
        if !self.lines.is_within_line() {
            self.decide("");
            self.rows.pause();
        }
        std::mem::take(&mut self.rows.entries.pairs.ready)
    }

    /// Returns what is left at the end of the input. Input without any board gives one entry that says so.
    pub fn finish(mut self) -> Vec<Entry> {
        let mut lines = std::mem::take(&mut self.lines);
        if lines.is_within_line() {
            lines.end_line(|number, line| self.take_raw_line(number, line));
        }
        self.end_joined_lines();
        self.rows.finish(lines.count)
    }

    fn end_joined_lines(&mut self) {
        self.joiner.give_up().into_iter().for_each(|(number, text)| self.take_line(number, &text));
        self.decide("");
    }

    /// Takes a `line` with its comment and markup, or `None` for one that is too long.
    fn take_raw_line(&mut self, number: usize, line: Option<&str>) {
        let Some(line) = line.map(|line| line.trim_start_matches('\u{feff}')) else {
            self.end_joined_lines();
            return self
                .rows
                .take_fault(number, &format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20));
        };
        let is_table = self.columns.as_ref().is_some_and(Columns::has_text_fields);
        let is_label = line.starts_with(['#', '/']) && !line.contains(char::is_numeric) && Role::of(line).is_some();
        let has_no_comment = is_table && !without_comment(line).is_empty()
            || line.contains("\":")
            || is_label && !is_table
            || self.marks_cells(line);
        let texts = self.joiner.push(number, if has_no_comment { line } else { without_comment(line) }, is_table);
        texts.into_iter().for_each(|(number, text)| self.take_line(number, &text));
    }

    /// Whether a `#` in `line` is a blocked cell, and no comment.
    fn marks_cells(&self, line: &str) -> bool {
        let is_packed =
            |row: &Token| row.text.len() > 1 && row.text.chars().all(|cell| "0123456789#xX_.".contains(cell));
        let is_row =
            |cells: &[Token]| cells.len() > 1 && cells.iter().all(Token::is_cell) || cells.iter().all(is_packed);
        self.has_blocked_cells() && is_row(&tokens(line))
    }

    fn has_blocked_cells(&self) -> bool {
        !self.rows.sizes.layout.blocked().is_empty()
    }

    /// A line is a rule, empty, a row with named parts, a header, or labels and what they label.
    fn take_line(&mut self, number: usize, text: &str) {
        let plain = &*without_markup(text);
        if plain.trim().strip_prefix(ARROW) == Some("") {
            self.decide("");
            self.rows.end_board();
            return self.rows.entries.role = Some(Role::Goal);
        } else if is_rule(text, self.has_blocked_cells())
            || self.header.as_deref() == Some(text) && self.columns.is_some()
        {
            return;
        } else if plain.trim().is_empty() && text.contains("line") {
            // LaTeX's rules.
            return;
        } else if plain.chars().all(separates) {
            return self.rows.take_empty_line();
        }
        self.decide(text);
        let named = match &mut self.columns {
            Some(columns) => columns.fields(text).map(|fields| vec![fields]),
            None => json_objects(text, self.asked.as_deref()),
        };
        if let Some(named) = named {
            return named.into_iter().for_each(|fields| self.take_fields(number, fields));
        }
        let (is_first, is_text) =
            (self.rows.is_at_start(), plain.contains(char::is_alphabetic) && is_mostly_words(&tokens(plain)));
        match (is_first || is_text).then(|| Columns::from_header(text, self.asked.as_deref())).flatten() {
            Some(columns) if columns.has_bare_numbers() && is_first => {
                self.undecided = Some((number, text.into(), columns))
            }
            Some(columns) if !columns.has_bare_numbers() && is_text => self.take_header(text, columns),
            _ if !is_text && self.columns.as_ref().is_some_and(Columns::are_out_of_order) => {
                self.rows.take_fault(number, "the line does not have a tile for each of the header's numbered columns");
            }
            _ => self.take_labelled(number, plain),
        }
    }

    fn take_header(&mut self, text: &str, columns: Columns) {
        self.rows.end_board();
        (self.columns, self.header, self.rows.has_header) = (Some(columns), Some(text.to_owned()), true);
    }

    /// Takes an undecided first line for a header or for a board, by the `next_line`.
    fn decide(&mut self, next_line: &str) {
        let Some((number, text, mut columns)) = self.undecided.take() else { return };
        if !next_line.is_empty() && columns.is_confirmed_by(next_line) {
            return self.take_header(&text, columns);
        }
        self.rows.doubt = (!self.rows.has_header && columns.could_be_unindexed(next_line)).then_some(UNINDEXED);
        self.take_labelled(number, &without_markup(&text));
    }

    fn take_labelled(&mut self, number: usize, text: &str) {
        let parts = labelled_parts(text);
        // What only begins like a label, as `Final exam` does, is a title.
        if let [(Some(_), rest)] = &parts[..]
            && Goal::named(rest).is_none()
            && is_words(tokens(rest), &self.rows.sizes)
        {
            return self.rows.take_text(number, text);
        } else if parts.iter().filter(|(role, _)| role.is_some()).count() == 2
            && parts.iter().all(|(_, part)| part.chars().all(separates))
        {
            return self.rows.take_title(number, text);
        }
        for (role, part) in parts {
            if role.is_some() {
                self.rows.end_board();
                self.rows.entries.role = role;
                self.rows.has_header |= part.trim().is_empty() && !self.rows.entries.has_boards;
            }
            let is_goal = self.rows.entries.role == Some(Role::Goal);
            match is_goal.then(|| Goal::named(&part)).flatten() {
                Some(goal) => self.rows.entries.add_goal(number, GivenGoal::Named(goal), &self.rows.sizes),
                None => self.rows.take_text(number, &part),
            }
        }
    }

    fn take_fields(&mut self, number: usize, Fields { id, size, board, goal, asked, settings, others }: Fields) {
        let board = match board {
            Cells::Text(text) if text.is_empty() && id.is_none() => return,
            // Numbered columns may also stand above the rows of a grid.
            Cells::Numbered(row) if size.is_none() && goal.is_none() && is_part_of_grid(&row) => {
                return self.rows.take_rows(number, Line { id, rows: vec![row] }, None, false);
            }
            board => board,
        };
        let layout = self.field_layout(size.as_deref());
        let read = |cells: &Cells, other: Option<&Board>| {
            let sizes = Sizes { layout: layout.clone()?, hinted: other.map(Board::size).or(self.rows.sizes.hinted) };
            match cells {
                Cells::Text(text) => only_board(Self { rows: Rows::new(sizes), ..Self::default() }.read_all(text)),
                Cells::Numbered(row) => sizes.flat_board(row),
            }
        };
        // Of a board and its goal, one that is flat takes the other's shape.
        let mut entry = Entry { column: asked, settings, ..Entry::new(number, id, read(&board, None)) };
        entry.goal = goal.map(|goal| match &goal {
            Cells::Text(text) if let Some(named) = Goal::named(text) => Ok(named),
            cells => {
                let goal = read(cells, entry.board.as_ref().ok())?;
                if entry.board.as_ref().ok().is_none_or(|board| board.size() != goal.size()) {
                    entry.board = read(&board, Some(&goal));
                }
                Ok(Goal::Board(goal))
            }
        });
        let other_board = |(name, text): (String, String)| {
            let own = entry.board.as_ref().ok()?;
            let other =
                read(&Cells::Text(text), Some(own)).ok().filter(|other| other.size() == own.size() && other != own)?;
            let is_goal = self.rows.entries.pairs.are_given
                || name.eq_ignore_ascii_case("solution")
                || Role::of(&name) == Some(Role::Goal);
            Some(
                is_goal
                    .then_some(Goal::Board(other))
                    .ok_or_else(|| unclear(&format!("the board under {name:?} may be the goal, or something else"))),
            )
        };
        entry.goal = others.into_iter().find_map(other_board).or(entry.goal);
        self.rows.end_board();
        self.rows.entries.add_whole(entry);
    }

    fn field_layout(&self, text: Option<&str>) -> Result<Layout, BoardError> {
        let layout = &self.rows.sizes.layout;
        let Some(text) = text else { return Ok(layout.clone()) };
        let found: Dimensions = text.parse()?;
        match layout.size() {
            Some(expected) if found.stacked() != expected => {
                Err(BoardError::OtherSize { found: found.stacked(), expected })
            }
            _ if found != layout.dimensions(found.stacked()) => {
                Err(BoardError::Unreadable(format!("the board is {found}; give that as the option --size")))
            }
            _ => Ok(Layout::new(Some(found), layout.blocked())),
        }
    }
}

/// Whether `row` has too few cells to be more than the smallest boards, or a tile that so few cannot have.
fn is_part_of_grid(row: &[Token]) -> bool {
    row.len() < 9
        || row.len() <= Size::MAX_SIDE && row.iter().filter(|token| token.number() > Some(row.len() as _)).count() > 1
}

fn only_board(entries: Vec<Entry>) -> Result<Board, BoardError> {
    match <[Entry; 1]>::try_from(entries) {
        Ok([Entry { board: Ok(_), goal: Some(_), .. }]) => {
            Err(BoardError::Unreadable("expected one board, found a start and a goal".into()))
        }
        Ok([entry]) => entry.board,
        Err(entries) => Err(entries
            .iter()
            .find_map(|entry| entry.board.clone().err())
            .unwrap_or_else(|| BoardError::Unreadable(format!("expected one board, found {}", entries.len())))),
    }
}

impl Board {
    /// Reads one board in any notation that a [`BoardReader`] takes.
    ///
    /// # Errors
    /// `text` holds no board, a malformed one or several.
    pub fn parse(text: &str, layout: impl Into<Layout>) -> Result<Self, BoardError> {
        only_board(BoardReader::new(layout).read_all(text))
    }
}

impl FromStr for Board {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        Self::parse(text, None)
    }
}
