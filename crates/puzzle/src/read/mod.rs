//! Reads boards as people write them. `docs/boards.md` gives the rules.
mod column;
mod entries;
mod fields;
mod grid;
mod joining;
mod labels;
mod line;
mod rows;
mod shape;
mod tokens;

use std::str::FromStr;

pub use self::entries::Entry;
use self::entries::GivenGoal;
use self::fields::{Cells, Columns, Fields, json_objects};
use self::joining::Joiner;
use self::labels::{Role, labelled_parts};
use self::line::Line;
use self::rows::Rows;
use self::shape::Sizes;
use self::tokens::{Gap, Token, is_rule, tokens, without_comment};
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
    lines: usize,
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

    /// Reads all of `text`.
    pub fn read_all(mut self, text: &str) -> Vec<Entry> {
        let mut entries: Vec<Entry> = text.lines().flat_map(|line| self.push_line(line)).collect();
        entries.extend(self.finish());
        entries
    }

    /// Takes the next line, and returns the boards that it completes. A board mostly comes late, since the next lines
    /// might have been another of its rows, or its goal.
    pub fn push_line(&mut self, line: &str) -> Vec<Entry> {
        // East Asian keyboards have wide forms of the digits and the comma.
        let narrow = |letter| match letter {
            '０'..='９' => char::from(b'0' + (letter as u32 - '０' as u32) as u8),
            '，' => ',',
            other => other,
        };
        let line: String = line.chars().map(narrow).collect();
        // A lone carriage return ends a line too.
        for line in line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).split('\r') {
            self.lines += 1;
            let is_table = self.columns.as_ref().is_some_and(Columns::has_text_fields);
            let is_label = line.starts_with(['#', '/']) && !line.contains(char::is_numeric) && Role::of(line).is_some();
            let has_no_comment = is_table && !line.starts_with('#')
                || line.contains("\":")
                || is_label && !is_table
                || self.marks_cells(line);
            let texts =
                self.joiner.push(self.lines, if has_no_comment { line } else { without_comment(line) }, is_table);
            texts.into_iter().for_each(|(number, text)| self.take_line(number, &text));
        }
        std::mem::take(&mut self.rows.entries.ready)
    }

    /// Returns the board that is being held back, if it is whole. For input that has paused, as when it is typed.
    pub fn pause(&mut self) -> Vec<Entry> {
        self.decide("");
        self.rows.pause();
        std::mem::take(&mut self.rows.entries.ready)
    }

    /// Returns what is left at the end of the input. Input without any board gives one entry that says so.
    pub fn finish(mut self) -> Vec<Entry> {
        self.joiner.give_up().into_iter().for_each(|(number, text)| self.take_line(number, &text));
        self.decide("");
        self.rows.finish(self.lines)
    }

    /// Whether a `#` in `line` is a blocked cell, and no comment.
    fn marks_cells(&self, line: &str) -> bool {
        let is_row = |cells: &[Token]| cells.len() > 1 && cells.iter().all(Token::is_cell);
        self.has_blocked_cells() && is_row(&tokens(line))
    }

    fn has_blocked_cells(&self) -> bool {
        !self.rows.sizes.layout.blocked().is_empty()
    }

    /// A line is a rule, empty, a row with named parts, a header, or labels and what they label.
    fn take_line(&mut self, number: usize, text: &str) {
        if is_rule(text, self.has_blocked_cells()) || self.header.as_deref() == Some(text) && self.columns.is_some() {
            return;
        } else if !text.contains(|character| !tokens::separates(character)) {
            return self.rows.take_empty_line();
        }
        self.decide(text);
        let named = match &mut self.columns {
            Some(columns) => columns.fields(text, self.asked.as_deref()).map(|fields| vec![fields]),
            None => json_objects(text, self.asked.as_deref()),
        };
        if let Some(named) = named {
            return named.into_iter().for_each(|fields| self.take_fields(number, fields));
        }
        let (is_first, is_text) =
            (self.rows.is_at_start(), text.contains(char::is_alphabetic) && is_mostly_words(&tokens(text)));
        match (is_first || is_text).then(|| Columns::from_header(text)).flatten() {
            Some(columns) if columns.has_bare_numbers() && is_first => {
                self.undecided = Some((number, text.into(), columns))
            }
            Some(columns) if !columns.has_bare_numbers() && is_text => self.take_header(text, columns),
            _ if !is_text && self.columns.as_ref().is_some_and(Columns::are_out_of_order) => {
                self.rows.end_board();
                self.rows.entries.add_whole(Entry::unreadable(
                    number,
                    "the line does not have a tile for each of the header's numbered columns",
                ));
            }
            _ => self.take_labelled(number, text),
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
        self.take_labelled(number, &text);
    }

    fn take_labelled(&mut self, number: usize, text: &str) {
        let parts = labelled_parts(text);
        // What only begins like a label, as `Final exam` does, is a title.
        if let [(Some(_), rest)] = &parts[..]
            && Goal::named(rest).is_none()
            && is_words(tokens(rest), &self.rows.sizes)
        {
            return self.take_part(number, text);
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
                None => self.take_part(number, &part),
            }
        }
    }

    /// What has no label is a size, one cell, a title, or rows.
    fn take_part(&mut self, number: usize, text: &str) {
        let mut tokens = tokens(text);
        // Among rows such as `724/5x6/831`, none is a size.
        let are_rows = tokens.len() > 1 && tokens[1..].iter().all(|row| row.gap == Gap::Row && row.text.len() == 3);
        if let Some(index) = tokens.iter().take(2).position(|token| !are_rows && token.text.parse::<Size>().is_ok()) {
            // `4x3` alone could also be a row whose blank is an x, but only within a grid.
            if tokens.len() > 1 || !self.rows.is_in_grid() {
                self.rows.end_board();
                self.rows.sizes.hinted = tokens.remove(index).text.parse().ok();
            }
        }
        match &tokens[..] {
            [] => return,
            [only] if self.rows.takes_as_one_cell(only) => return self.rows.take_cell(number, only.clone()),
            _ => {}
        }
        let (is_text, is_one_word) = (is_mostly_words(&tokens), tokens.len() == 1);
        let line = Line::new(tokens, &self.rows.sizes);
        let cells = || line.rows.iter().flatten();
        let has_number = cells().any(|token| token.number().is_some());
        let is_row =
            cells().all(Token::is_cell) && (line.id.is_none() || cells().count() > if has_number { 1 } else { 3 });
        let is_title = is_text
            && cells().filter(|token| token.number().is_some()).count() < 4
            && !is_row
            && !line.is_board(&self.rows.sizes);
        if is_title || is_text && text.trim_end().ends_with(':') && is_one_word {
            return self.rows.take_title(number, text);
        }
        let is_word = is_one_word && text.contains(char::is_alphabetic);
        self.rows.take_rows(
            number,
            line,
            is_word.then_some(text),
            text.trim_end_matches(' ').ends_with([',', ';', '\t']),
        );
    }

    fn take_fields(&mut self, number: usize, Fields { id, size, board, goal, asked }: Fields) {
        match board {
            Cells::Text(text) if text.is_empty() && id.is_none() => {}
            // Numbered columns may also stand above the rows of a grid.
            Cells::Numbered(row) if size.is_none() && goal.is_none() && is_part_of_grid(&row) => {
                self.rows.take_rows(number, Line { id, rows: vec![row] }, None, false);
            }
            board => {
                let layout = self.field_layout(size.as_deref());
                let read = |cells: &Cells, other: Option<&Board>| {
                    let sizes =
                        Sizes { layout: layout.clone()?, hinted: other.map(Board::size).or(self.rows.sizes.hinted) };
                    match cells {
                        Cells::Text(text) => {
                            only_board(Self { rows: Rows::new(sizes), ..Self::default() }.read_all(text))
                        }
                        Cells::Numbered(row) => sizes.flat_board(row),
                    }
                };
                // Of a board and its goal, one that is flat takes the other's shape.
                let mut entry = Entry { column: asked, ..Entry::new(number, id, read(&board, None)) };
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
                self.rows.end_board();
                self.rows.entries.add_whole(entry);
            }
        }
    }

    fn field_layout(&self, text: Option<&str>) -> Result<Layout, BoardError> {
        let layout = &self.rows.sizes.layout;
        // A single number could be the side, the cells or the tiles, and means a square in each case.
        let Some(text) = text.filter(|text| text.parse::<f64>().is_err()) else { return Ok(layout.clone()) };
        let found: Dimensions = text.parse()?;
        match layout.size() {
            Some(expected) if found.stacked() != expected => {
                Err(BoardError::OtherSize { found: found.stacked(), expected })
            }
            _ if found != layout.dimensions(found.stacked()) => {
                Err(BoardError::Unreadable(format!("the board is {found}; give that with --size")))
            }
            _ => Ok(Layout::new(Some(found), layout.blocked())),
        }
    }
}

/// Whether `tokens` are words, and neither a size nor a board.
fn is_words(mut tokens: Vec<Token>, sizes: &Sizes) -> bool {
    tokens.retain(|token| token.text.parse::<Size>().is_err());
    let has_word = |token: &Token| token.text.matches(char::is_alphabetic).count() > 1 && token.number().is_none();
    is_mostly_words(&tokens) && tokens.iter().any(has_word) && !Line::new(tokens, sizes).is_board(sizes)
}

fn is_mostly_words(tokens: &[Token]) -> bool {
    2 * tokens.iter().filter(|token| token.number().is_some()).count() <= tokens.len()
        && !tokens.iter().all(Token::is_cell)
}

/// Whether `row` has too few cells to be more than the smallest boards, or a tile that so few cannot have.
fn is_part_of_grid(row: &[Token]) -> bool {
    row.len() < 9
        || row.len() <= Size::MAX_SIDE && row.iter().filter(|token| token.number() > Some(row.len() as _)).count() > 1
}

fn only_board(entries: Vec<Entry>) -> Result<Board, BoardError> {
    match <[Entry; 1]>::try_from(entries) {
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
