import numpy as np

from rulegym.worldmodel import Law, SymbolicWorldModel, Theory
from rulegym.worldmodel.language import effects, relations, terms
from rulegym.worldmodel.learning.selectors import Sample, SelectorSearch
from rulegym.worldmodel.learning.stages import Stage


def test_the_look_of_a_thing_that_is_not_there_makes_a_condition_that_can_be_written():
    model, stage = SymbolicWorldModel(), Stage(4)
    model.reset(np.eye(6, dtype=int))
    for action in ((-1, 2, 2, 0, 0, 2), (1, -1, -1, 0, 0, 0)):
        stage.record(model.state.tabulate(action).tables)
    clicking, pressing = np.array([[0], [1024]])
    look = relations.of(relations.the_clicked(), terms.look())
    search = SelectorSearch(stage.history, extra_cost=9)
    selector = search(Sample(pressing, pressing[:0], 0), clicking, {look: 0.1})
    assert [condition.term.arguments[0] for condition in selector] == [relations.the_clicked()]
    theory = Theory((Law(selector, effects.vanish()),))
    assert Theory.parse(str(theory)) == theory
