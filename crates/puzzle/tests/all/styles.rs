//! Random boards, written in every style that the reader takes, read back as they were.
use slidepdb_puzzle::{Board, BoardReader, Goal, Random, Size, Tile};

/// How a tile is written, in a board of that many cells.
type Spelling = fn(Tile, usize) -> String;
const SPELLINGS: [Spelling; 7] = [
    |tile, _| tile.to_string(),
    |tile, _| if tile == 0 { "_".into() } else { tile.to_string() },
    |tile, cells| if tile == 0 { cells.to_string() } else { tile.to_string() },
    |tile, _| format!("{tile}.0"),
    |tile, _| format!("{:.2}E+0{}", f64::from(tile) / if tile < 10 { 1.0 } else { 10.0 }, u8::from(tile >= 10)),
    |tile, _| if tile == 0 { "_".into() } else { char::from(b'@' + tile as u8).into() },
    |tile, _| if tile == 0 { "0".into() } else { char::from(b'`' + tile as u8).into() },
];

fn rows_of(board: &Board, spelling: Spelling) -> Vec<Vec<String>> {
    let cells = |row: &[Tile]| row.iter().map(|&tile| spelling(tile, board.tiles().len())).collect();
    board.tiles().chunks(board.size().width()).map(cells).collect()
}

fn join(rows: &[Vec<String>], between_cells: &str, between_rows: &str) -> String {
    rows.iter().map(|row| row.join(between_cells)).collect::<Vec<_>>().join(between_rows)
}

/// The rows in columns of equal width, with the blank left empty.
fn aligned(board: &Board, to_the_left: bool) -> Vec<Vec<String>> {
    let rows = rows_of(board, |tile, _| if tile == 0 { String::new() } else { tile.to_string() });
    let pad = |cell: &String| if to_the_left { format!("{cell:<2}") } else { format!("{cell:>2}") };
    rows.iter().map(|row| row.iter().map(pad).collect()).collect()
}

/// The ways to write one board by itself. Those that show no rows are for squares alone.
fn styles(board: &Board, spelling: Spelling) -> Vec<String> {
    let (rows, width) = (rows_of(board, spelling), board.size().width());
    let rule = "+----".repeat(width) + "+";
    let trimmed = |text: String| text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let mut styles = vec![
        join(&rows, " ", "/"),
        join(&rows, " ", "\n"),
        join(&rows, "\t", "\r\n"),
        format!("[[{}]]", join(&rows, ", ", "],\n [")),
        format!("{rule}\n| {} |\n{rule}", join(&rows, " | ", &format!(" |\n{rule}\n| "))),
        format!("{rule}\n│ {} │\n{rule}", join(&aligned(board, false), " │ ", &format!(" │\n{rule}\n│ "))),
        trimmed(join(&aligned(board, false), " ", "\n")),
        trimmed(join(&aligned(board, true), " ", "\n")),
    ];
    if width == board.size().height() {
        let column = join(&rows, "\n", "\n");
        styles.extend([join(&rows, " ", " "), join(&rows, ";", ";"), format!("{width}\n{column}"), column]);
    }
    styles
}

fn assert_reads(text: &str, expected: &[(Option<String>, &Board, Option<&Board>)]) {
    let entries = BoardReader::new(None).read_all(text);
    let found: Vec<_> = entries.into_iter().map(|entry| (entry.id, entry.board, entry.goal)).collect();
    let wanted = |(id, board, goal): &(Option<String>, &Board, Option<&Board>)| {
        (id.clone(), Ok((*board).clone()), goal.map(|goal| Ok(Goal::Board(goal.clone()))))
    };
    assert!(found == expected.iter().map(wanted).collect::<Vec<_>>(), "\n{text}\n{found:?}");
}

/// Pairs of boards and goals, from 2x2 to 5x5, with a spelling for each case.
fn cases() -> impl Iterator<Item = ([Board; 4], Spelling)> {
    let mut random = Random::new(1);
    (0..700).map(move |number| {
        let width = 2 + random.below(4);
        let size = Size::new(width, if number % 3 > 0 { width } else { 2 + random.below(4) }).unwrap();
        (std::array::from_fn(|_| random.board(&Goal::First.board(size).unwrap())), SPELLINGS[number % SPELLINGS.len()])
    })
}

#[test]
fn boards_read_back_alone_with_titles_and_with_goals() {
    for (boards, spelling) in cases() {
        let ([a, b, c, d], [of_a, of_b, of_c, of_d]) =
            (&boards, boards.each_ref().map(|board| styles(board, spelling)));
        for (((w, x), y), z) in of_a.iter().zip(&of_b).zip(&of_c).zip(&of_d) {
            let id = |id: &str| Some(id.to_owned());
            assert_reads(w, &[(None, a, None)]);
            assert_reads(&format!("My boards\n\n{w}\n\n{x}\n"), &[(None, a, None), (None, b, None)]);
            assert_reads(
                &format!("Easy one\n{w}\nLevel 2:\n{x}"),
                &[(id("Easy one"), a, None), (id("Level 2"), b, None)],
            );
            let pairs = format!("Start\n{w}\nGoal state\n{x}\n\nInitial state:\n{y}\n\nFinal state:\n{z}");
            assert_reads(&pairs, &[(None, a, Some(b)), (None, c, Some(d))]);
            assert_reads(&format!("target:\n{w}\n\n{x}\n\n{y}"), &[(None, b, Some(a)), (None, c, Some(a))]);
        }
    }
}

#[test]
fn rows_read_back_under_any_header() {
    for (number, ([a, b, ..], spelling)) in cases().enumerate() {
        let (size, delimiter) = (a.size(), [",", ";", "\t"][number % 3]);
        let [cells, goal_cells] = [&a, &b].map(|board| rows_of(board, spelling).concat());
        let named = |stem: &str, cells: &[String], first: usize| -> Vec<(String, String)> {
            (first..).zip(cells).map(|(index, cell)| (format!("{stem}{index}"), cell.clone())).collect()
        };
        let others = [("id", "x".into()), ("size", size.to_string()), ("cost", (number % 30).to_string())];
        let others = others.map(|(name, value): (&str, String)| (name.to_owned(), value));
        let whole = vec![("start".to_owned(), cells.join(" ")), ("Goal".to_owned(), goal_cells.join(" "))];
        for columns in [whole, [named("t", &cells, number % 2), named("goal_", &goal_cells, 0)].concat()] {
            let (mut columns, mut random) = ([&columns[..], &others].concat(), Random::new(number as u64));
            (1..columns.len()).for_each(|place| columns.swap(place, random.below(place + 1)));
            let (names, values): (Vec<String>, Vec<String>) = columns.into_iter().unzip();
            assert_reads(
                &format!("A title\n{}\n{}", names.join(delimiter), values.join(delimiter)),
                &[(Some("x".into()), &a, Some(&b))],
            );
        }
        if size.width() == size.height() {
            let (names, _): (Vec<String>, Vec<String>) = named("", &cells, 0).into_iter().unzip();
            let frame = format!("{delimiter}{}\n0{delimiter}{}", names.join(delimiter), cells.join(delimiter));
            assert_reads(&frame, &[(Some("0".into()), &a, None)]);
            assert_reads(&format!("7 {} : {}", number % 30, cells.join(" ")), &[(Some("7".into()), &a, None)]);
        }
    }
}
