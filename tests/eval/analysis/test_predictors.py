import pytest

from rulegym.agents import load_pair
from rulegym.agents.pairs import Game
from rulegym.envs.referential import Library
from rulegym.eval.analysis.predictors import across_libraries, predictors
from rulegym.eval.analysis.study import Study
from rulegym.eval.referential import SeatedPair


def test_the_predictors_of_a_library_whose_operations_share_one_cell_in_nine():
    library = Library(["border_1", "border_2"], splits={}, sides=(3, 3))
    found = predictors(Study(SeatedPair(load_pair("copy"), library, Game(library))))
    assert found == {
        "library": "custom",
        "operations": 2,
        "confusability": None,
        "partial_credit": pytest.approx(1 / 9),
        "message_value": pytest.approx(4 / 9),
        "names_per_meaning": 0.5,
    }


def test_libraries_and_not_runs_are_correlated():
    def run(size, names):
        figures = {"confusability": None, "partial_credit": 1 / size, "message_value": 0.5}
        return {"library": str(size), "operations": size, "names_per_meaning": names, **figures}

    runs = [run(4, 1.0), run(4, 0.8), run(8, 0.5), {}, run(16, 0.2)]
    assert not across_libraries(runs[:4])
    found = across_libraries(runs)
    assert found["libraries"]["4"]["names_per_meaning"] == pytest.approx(0.9)
    rhos = {name: (row["rho"], row["libraries"]) for name, row in found["predictors"].items()}
    assert rhos == {"operations": (-1, 3), "partial_credit": (1, 3), "message_value": (None, 3)}
