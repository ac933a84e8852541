from arc3_fixtures import board, step

from rulegym.agents.models.copy import CopyModel
from rulegym.envs.arc3.steps import GameState
from rulegym.eval.viewer.arc3.learner import LiveLearner


class Mourner(CopyModel):
    theory = ()

    def learn_ending(self, action, ending):
        self.theory += ((action[0], ending),)


def test_the_viewer_teaches_wins_and_losses():
    learner, previous = LiveLearner(model := Mourner(), "mourner"), None
    for shown in (
        step(0, board()),
        step(3, board(), levels=1),
        step(4, board(), GameState.GAME_OVER, levels=1),
    ):
        snapshot, previous = learner._learn(previous, shown, None), shown
    assert model.theory == ((3, 1), (4, 2))
    assert snapshot.law_count == 2
