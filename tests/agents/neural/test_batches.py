import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rulegym.agents.neural.batches import draw_batch
from rulegym.agents.neural.settings import TrainingSettings
from rulegym.envs.referential import load_source


@given(st.data())
def test_an_episode_shows_pairs_of_its_rule_but_never_its_own_query(data):
    most = data.draw(st.integers(2, 5))
    fewest, queries = data.draw(st.integers(1, most)), data.draw(st.integers(1, most + 1))
    settings = TrainingSettings(rules=3, queries=queries, demonstrations=(fewest, most))
    source, seed = load_source("a"), data.draw(st.integers(0, 99))
    batch = draw_batch(settings, source, {"singles": 1}, np.random.default_rng(seed))
    drawn = source.sample({"singles": 1}, np.random.default_rng(seed), 3, most + 1, True)
    for number, (query, target) in enumerate(zip(batch.queries, batch.targets, strict=True)):
        rule, episode = divmod(number, queries)
        shown = batch.inputs[rule, batch.shown[rule, episode]].tolist()
        others = np.delete(drawn.inputs[rule], episode, 0).tolist()
        assert fewest <= len(shown) <= most
        assert all(grid in others for grid in shown)
        assert query.tolist() == drawn.inputs[rule, episode].tolist()
        assert target.tolist() == drawn.outputs[rule, episode].tolist()
