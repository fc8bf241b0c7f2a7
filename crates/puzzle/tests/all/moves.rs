//! Moves as people write them.
use slidepdb_puzzle::{Board, Notation};

fn read(text: &str) -> Result<String, String> {
    let board: Board = "0 1 2/3 4 5/6 7 8".parse().unwrap();
    let moves = Notation::Blank.of_text(text).read(&board, text).map_err(|error| error.to_string())?;
    Ok(Notation::Blank.write(&board.size(), &board, &moves, false))
}

#[test]
fn every_spelling_gives_the_same_moves() {
    for text in [
        "RRDL",
        "r2 d l",
        "2R D L",
        "4 R R D L",
        "4: RRDL",
        "4 moves: right, right, down, left",
        "→→↓←",
        "➡\u{fe0f} ➡\u{fe0f} ⬇\u{fe0f} ⬅\u{fe0f}",
        ">>v<",
        "E E S W",
        "east -> east -> south -> west",
        "R → R → D → L",
        "R R // the top row\nD L # and back",
        "1 2 5 4 # tiles",
    ] {
        assert_eq!(read(text).as_deref(), Ok("RRDL"), "{text:?}");
    }
}

#[test]
fn what_can_be_read_in_two_ways_says_so() {
    for (text, words) in [
        ("2RD", "may be the count of the moves, or the length of the first run"),
        ("2 R D L", "may be their count, but there are 3"),
        ("2R D2", "the direction before it, or to the one after it"),
        ("R S", "S"),
    ] {
        assert!(read(text).is_err_and(|error| error.contains(words)), "{text:?}: {:?}", read(text));
    }
}

#[test]
fn a_million_letters_without_a_space_are_read() {
    let board: Board = "0 1/2 3".parse().unwrap();
    assert_eq!(Notation::Blank.read(&board, &"RDLU".repeat(250_000)).unwrap().len(), 1_000_000);
}
