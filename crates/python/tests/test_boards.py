import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import slidepdb
from slidepdb import Board

ROWS = [[7, 2, 4], [5, 0, 6], [8, 3, 1]]
FLAT = [7, 2, 4, 5, 0, 6, 8, 3, 1]


class Frame:
    """As a data frame does, it iterates over its columns' names."""

    def __init__(self, rows):
        self.rows = rows

    def __iter__(self):
        return iter(range(len(self.rows[0])))

    def __array__(self, dtype=None, copy=None):
        return np.array(self.rows)


@pytest.mark.parametrize(
    "written",
    [
        "7 2 4/5 0 6/8 3 1",
        "724506831",
        "7,2,4\n5,_,6\n8,3,1\n",
        FLAT,
        tuple(FLAT),
        ROWS,
        [FLAT],
        iter(FLAT),
        np.array(FLAT, dtype=np.uint8),
        np.array(ROWS),
        np.array(ROWS, dtype=">i4"),
        np.asfortranarray(np.array(ROWS, dtype=np.float32)),
        [np.array(row) for row in ROWS],
        [[7, 2, 4], [5, None, 6], [8, 3, 1]],
        [[7, 2, 4], [5, 9, 6], [8, 3, 1]],
        [["7", "2", "4"], ["5", " ", "6"], ["8", "3", "1"]],
        list("7245_6831"),
        ["7 2 4", "5 0 6", "8 3 1"],
        ["724", "506", "831"],
        Frame(ROWS),
        Frame([[7, 2, 4], [5, np.nan, 6], [8, 3, 1]]),
        Board(ROWS),
    ],
)
def test_every_way_to_write_a_board_gives_the_same(written):
    assert Board(written).rows == ROWS


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ([1, *FLAT], 'size="WxH"'),
        ("size,board\n2x2x2,1 2 3 4 5 6 7 0", "the option size"),
        ([[0, 1, 2], [3, 4]], "rows differ"),
        ([[0, 1], 2, 3], "either rows or tiles"),
        ([0, 1, 2, 2], "2 appears twice"),
        ([0, 1, 2, 3.5], "3.5 is not a tile"),
        ([0, 1, 2, 70000], "70000"),
        ([0, 1, 2, 10**30], "10000"),
        ([0, 1, 2, -3], "-3"),
        ([], "0 cells"),
        ([[], []], "0x0"),
        (range(10**12), "1025"),
        (np.zeros((2, 2, 2)), "not a tile"),
    ],
)
def test_a_bad_board_is_a_value_error_that_names_the_cause(written, words):
    with pytest.raises(ValueError, match=words):
        Board(written)


@pytest.mark.parametrize("written", [5, None, {0, 1, 2, 3}, {0: 1}])
def test_what_is_no_board_is_a_type_error(written):
    with pytest.raises(TypeError, match="a board is"):
        Board(written)


def test_a_frame_has_a_board_in_each_row():
    assert [solution.board for solution in slidepdb.solve_all(Frame([FLAT, FLAT]))] == [Board(ROWS)] * 2


def test_a_size_shapes_a_flat_list_and_must_fit_rows():
    assert Board(range(6), "3x2").rows == Board(range(6), (3, 2)).rows == [[0, 1, 2], [3, 4, 5]]
    with pytest.raises(ValueError, match="is 3x3, but 4x4"):
        Board(ROWS, "4x4")
    with pytest.raises(ValueError, match="not a size"):
        Board(FLAT, 3)


def test_a_board_is_a_value():
    board = Board(ROWS)
    assert pickle.loads(pickle.dumps(board)) == board == eval(repr(board))
    assert len({board, Board(FLAT)}) == 1
    assert np.array(board).tolist() == ROWS
    assert (board.after("UL").tiles[:3], board.tiles_moved("UL")) == ([0, 7, 4], [2, 7])
    with pytest.raises(ValueError, match="move 2"):
        board.after("UU")


def test_boards_and_solutions_draw_themselves():
    picture = ElementTree.fromstring(Board(ROWS)._repr_svg_())
    assert sorted(text.text for text in picture.findall(".//{*}text")) == list("12345678")
    played = ElementTree.fromstring(slidepdb.solve("120/345/678")._repr_html_())
    assert len(played.findall(".//{*}animateTransform")) == 2
    assert played.find("p").text == "2 moves; optimal"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_as_a_spreadsheet_saves_it(tmp_path, encoding):
    path = tmp_path / "boards.csv"
    path.write_bytes("My boards\r\nID;Board\r\n\r\na;7 2 4 5 0 6 8 3 1\r\nb;1 0 2 3\r\n".encode(encoding))
    assert slidepdb.read_boards(path) == [Board(ROWS), Board([1, 0, 2, 3])]


def test_a_bad_file_names_its_line(tmp_path):
    (tmp_path / "boards").write_text("724506831\n724506833\n")
    with pytest.raises(ValueError, match="line 2"):
        slidepdb.read_boards(tmp_path / "boards")
    with pytest.raises(FileNotFoundError):
        slidepdb.read_boards(tmp_path / "none")


def test_random_boards_follow_their_seed_and_goal():
    boards = slidepdb.random_boards("4x3", 50, seed=1, goal="last")
    assert boards == slidepdb.random_boards((4, 3), 50, seed=1, goal="last") != slidepdb.random_boards("4x3", 50)
    assert all(board.is_solvable("last") for board in boards)
    assert slidepdb.solve(slidepdb.random_boards("4x4", 1, walk=5)[0]).length == 5


def test_a_board_comes_with_the_goal_of_its_file(tmp_path, caplog):
    (tmp_path / "boards.csv").write_text("board,goal\n123405786,last\n724506831,\n283164705,123804765\n")
    boards = slidepdb.read_boards(tmp_path / "boards.csv")
    assert [board.goal and str(board.goal) for board in boards] == ["1 2 3/4 5 6/7 8 0", None, "1 2 3/8 0 4/7 6 5"]
    assert [solution.length for solution in slidepdb.solve_all(boards)] == [2, 26, 5]
    assert boards[2] == slidepdb.Board("283164705") and boards[2].is_solvable() and not boards[2].is_solvable("first")
    assert slidepdb.check(boards[2]).status == "solvable" and slidepdb.trace(boards[2]).solution.length == 5
    for copy in (pickle.loads(pickle.dumps(boards[2])), eval(repr(boards[2]), vars(slidepdb)), boards[2].after("U")):
        assert copy.goal == boards[2].goal
    assert caplog.text == ""
    assert slidepdb.solve(boards[0], goal="first").length > 2 and "stands in place" in caplog.text

    (tmp_path / "goal.txt").write_text("1 2 3\n8   4\n7 6 5\n", encoding="utf-16")
    assert slidepdb.solve("283164705", goal=tmp_path / "goal.txt").length == 5


def test_random_boards_of_a_length_have_it(distances):
    assert {distances[tuple(board.tiles)] for board in slidepdb.random_boards("3x3", 50, length=29)} == {29}
    with pytest.raises(ValueError, match="more than 31"):
        slidepdb.random_boards("3x3", 1, length=32)
