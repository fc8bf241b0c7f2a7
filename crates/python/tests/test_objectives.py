"""The multi-tile metric and partial goals."""

import itertools

import pytest

import slidepdb

SWAPPED = "2 1 3/4 5 6/7 8 0"


def test_lengths_are_in_the_metric():
    boards = slidepdb.random_boards("3x3", 5, seed=1, length=19, metric="multi")
    for solution in slidepdb.solve_all(boards, metric="multi"):
        assert (solution.length, solution.lower_bound, solution.metric, solution.only) == (19, 19, "multi", None)
        assert len(list(itertools.groupby(solution.moves))) == 19 < len(solution.moves)
        assert slidepdb.check(solution.board, solution.moves, metric="multi").length == 19
    counts = slidepdb.layers(size="3x2", metric="multi").counts
    assert (counts[:3], sum(counts)) == ([1, 3, 4], 360)


def test_a_partial_goal_has_its_own_solvability():
    solution = slidepdb.solve(SWAPPED, goal="last", only="1-3")
    assert solution.optimal and solution.only == [1, 2, 3]
    assert solution.board.after(solution.moves).rows[0] == [1, 2, 3]
    assert slidepdb.check(SWAPPED, solution.moves, goal="last", only=[3, 2, 1]).solves
    with pytest.raises(slidepdb.UnsolvableError):
        slidepdb.solve(SWAPPED, goal="last", only=range(1, 8))


def test_tables_are_built_ahead_and_proven(tmp_path):
    (path,) = slidepdb.build(size="4x4", goal="last", only="1-3", store=tmp_path)
    assert sum(slidepdb.verify(path).histogram) == 16 * 15 * 14 * 13


@pytest.mark.parametrize(
    "options",
    [{"metric": "double"}, {"only": []}, {"only": [9]}, {"only": [1], "algorithm": "bfs"}, {"only": [1], "wrap": True}],
)
def test_what_does_not_fit_is_refused(options):
    with pytest.raises(ValueError):
        slidepdb.solve(SWAPPED, **options)
