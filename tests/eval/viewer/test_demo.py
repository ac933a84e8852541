import re
from pathlib import Path


def test_the_demo_shows_a_game_being_learned_and_an_episode_and_writes_nothing(rulegym):
    outcome = rulegym("demo", "--actions", 40, "--workers", 1)
    assert outcome.status == 0, outcome.err
    exact, f1 = re.findall(r"([\d.]+) in the first quarter and ([\d.]+)", outcome.out)
    assert all(float(last) > float(first) > 0 for first, last in (exact, f1))
    assert all(part in outcome.out for part in ("█", "The laws of", "moves", "referential game"))
    assert "\x1b" not in outcome.out
    assert re.search(r"^([·\d] ){3}", outcome.out.partition("Rule:")[2], re.MULTILINE)
    assert re.search(r"· [1-9] |[1-9] · ", outcome.out.partition("Rule:")[2])
    assert not list(Path().iterdir())


def test_a_mistyped_game_is_refused_before_any_work(rulegym):
    outcome = rulegym("demo", "--game", "crate")
    assert (outcome.status, outcome.out) == (2, "")
    assert "Did you mean crates" in outcome.err
