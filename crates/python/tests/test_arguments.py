"""Any value for any argument gives a result, or a documented exception that names the argument."""

import inspect
import re

import numpy as np
import pytest

import slidepdb
from slidepdb import research

BOARD = "1 2 0/3 4 5/6 7 8"
SMALL = {"size": "2x2", "tables": "1-3"}
# Each function, with arguments that it accepts.
CALLS = [
    (slidepdb.solve, {"board": BOARD}),
    (slidepdb.solve_all, {"boards": [BOARD]}),
    (slidepdb.Solver().solve, {"board": BOARD}),
    (slidepdb.check, {"board": BOARD}),
    (slidepdb.trace, {"board": BOARD}),
    (slidepdb.compare, {"boards": [BOARD], "algorithms": ["bfs"]}),
    (slidepdb.layers, {"size": "2x2"}),
    (slidepdb.goal_board, {"size": "2x2"}),
    (slidepdb.random_boards, {"size": "2x2", "count": 1}),
    (slidepdb.read_boards, {"path": __file__}),
    (slidepdb.build, {"partition": "1-3", "size": "2x2"}),
    (slidepdb.build_table, {"tiles": [1], "size": "2x2"}),
    (slidepdb.open_table, {"path": "none"}),
    (slidepdb.verify, {"path": "none"}),
    (slidepdb.Estimator, SMALL),
    (slidepdb.Heuristic, {"function": len}),
    (slidepdb.build_table([1], size="2x2").with_loss, {}),
    (research.quality, {"samples": 9, **SMALL}),
    (research.mean_expansions, {"bound": 4, "samples": 9, **SMALL}),
    (research.predict, {"board": BOARD, "bound": 2}),
    (research.cost, {"boards": 2, **SMALL}),
    (research.check_heuristic, {"boards": 2, **SMALL}),
    (research.sweep, {"boards": 2, "samples": 9, "factors": [2], **SMALL}),
    (research.benchmark, {"heuristics": ["manhattan"], "boards": [BOARD]}),
    (research.sample, {"count": 2, **SMALL}),
    (research.search_partitions, {"shape": "2-1", "samples": 9}),
]
WRONG = [-1, 10**40, 0.5, float("nan"), "wrong", b"wrong", [[-1]], object(), np.array(-3)]
DOCUMENTED = (ValueError, TypeError, OSError, MemoryError, slidepdb.TableError, slidepdb.CheckpointError)
RAW = re.compile(r"failed to extract|can't convert|cannot be (converted|interpreted)|not supported between|unsized|0-d")


@pytest.mark.parametrize(("function", "accepted"), CALLS, ids=lambda value: getattr(value, "__name__", ""))
def test_a_wrong_value_raises_a_documented_exception(function, accepted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [one.name for one in inspect.signature(function).parameters.values() if one.kind != one.VAR_KEYWORD]
    names += list(slidepdb.SolveOptions.__annotations__) if function is slidepdb.solve else []
    refusals = []
    for name in names:
        for value in WRONG:
            try:
                function(**accepted | {name: value})
            except DOCUMENTED as error:
                refusals.append(f"{name}={value!r}: {error}")
    assert refusals and [refusal for refusal in refusals if RAW.search(refusal)] == []


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"boards": -1}, ValueError, "boards: -1 is negative"),
        ({"boards": "ten"}, TypeError, "boards: give a number, not str"),
        ({"boards": 2, "walk": 1.5}, ValueError, "walk: give a whole number"),
        ({"boards": 2, "seed": 2**64}, ValueError, "seed: .* too large"),
        ({"boards": 2, "algorithm": "bfs"}, ValueError, "auto, split and ida"),
        ({"boards": 2, "wrap": True}, ValueError, "plain rectangles"),
    ],
)
def test_an_exception_names_its_argument(arguments, error, words):
    with pytest.raises(error, match=words):
        research.cost(**arguments, **SMALL)


def test_a_whole_float_is_a_count():
    assert research.cost(1e1, **SMALL).shortest == 10
