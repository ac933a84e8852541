"""Laws are tried on arrays that hold every look that they name."""

import gymnasium
from minigrid.wrappers import FullyObsWrapper

from rulegym.agents.players import load_player
from rulegym.eval.players import play
from rulegym.worldmodel.learning import trials
from rulegym.worldmodel.running.program import Compiler


def test_a_law_is_tried_on_the_catalogue_as_compiling_has_left_it(monkeypatch):
    compile_laws, try_law, catalogues, growths = Compiler.compile, trials.try_law, [], []

    def compiling(compiler, *given):
        rows, program = compiler.catalogue.rows, compile_laws(compiler, *given)
        catalogues.append(compiler.catalogue)
        growths.append(compiler.catalogue.rows is not rows)
        return program

    def trying(tape, *given):
        assert tape.looks is catalogues[-1].rows
        assert tape.pixels is catalogues[-1].pixels
        return try_law(tape, *given)

    monkeypatch.setattr(Compiler, "compile", compiling)
    monkeypatch.setattr(trials, "try_law", trying)
    env = FullyObsWrapper(gymnasium.make("MiniGrid-UnlockPickup-v0", max_steps=80))
    play(env, load_player("worldmodel", 1), 480, 1, until=lambda _: any(growths))
    assert any(growths)
