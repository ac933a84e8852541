"""The command `rulegym play`, which opens a game in a window or in the terminal."""

import difflib
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ...envs.errors import InputError, unknown_name
from ...envs.gridworlds import World
from ...envs.puzzlescript.files import PAGES
from ...eval.viewer.pace import SPEEDS
from ...eval.viewer.show import show
from ..options import Env, EnvKwargs, Seed, Wrapper, given, world_options

REFERENTIAL = "referential"
PUZZLESCRIPT_FILES = (".txt", *PAGES)


def _arc(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="ARC-AGI-3", **settings)


def _referential(text: str, **settings: Any) -> Any:
    return typer.Option(help=text, rich_help_panel="The referential game", **settings)


def main(
    game: Annotated[
        str | None,
        typer.Argument(
            help="What to play: an ARC-AGI-3 game (see `rulegym games`), a PuzzleScript game's "
            ".txt or .html "
            "file, or `referential`."
        ),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Watch this agent play. You can take over at any time."),
    ] = None,
    speed: Annotated[
        float | None,
        typer.Option(
            min=SPEEDS[0], max=SPEEDS[-1], help="How many steps the agent takes each second."
        ),
    ] = None,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="Draw in the terminal, and open no window.")
    ] = False,
    seed: Seed = 0,
    model: Annotated[
        str | None,
        _arc(
            "The world model that learns as you play: symbolic, another, or none.", metavar="NAME"
        ),
    ] = None,
    games_dir: Annotated[
        Path | None, _arc("A folder of games. Playing one executes its Python file.", metavar="DIR")
    ] = None,
    level: Annotated[int | None, _arc("The level to start on, counted from 0.", min=0)] = None,
    levels: Annotated[
        Path | None,
        _arc("A file or a folder of Sokoban levels, for the game crates to play.", metavar="PATH"),
    ] = None,
    record: Annotated[Path | None, _arc("Record the play in this file.", metavar="FILE")] = None,
    online: Annotated[bool | None, _arc("Play through the online API.", "--online")] = None,
    env: Env = None,
    env_kwargs: EnvKwargs = None,
    wrapper: Wrapper = None,
    seat: Annotated[
        str | None, _referential("The part that you play: speaker (the default) or executor.")
    ] = None,
    partner: Annotated[
        str | None,
        _referential("The pair that plays the other part. By default search.", metavar="NAME"),
    ] = None,
    library: Annotated[
        str | None, _referential("The library of rules. By default a.", metavar="NAME")
    ] = None,
    split: Annotated[
        str | None,
        _referential("The split of the library from which rules are drawn.", metavar="NAME"),
    ] = None,
    tasks: Annotated[
        Path | None,
        _referential("Use real rules in place of a library: ARC tasks or RE-ARC.", metavar="PATH"),
    ] = None,
) -> None:
    """Play a game, or watch an agent play it, in a window or in the terminal."""
    shared = given(agent=agent, speed=speed, seed=seed)
    arc = given(games_dir=games_dir, level=level, levels=levels, online=online)
    watched, world = given(model=model, record=record), world_options(env, env_kwargs, wrapper)
    referential = given(seat=seat, partner=partner, library=library, split=split, tasks=tasks)
    if game and game != REFERENTIAL and _nearly_referential(game):
        raise unknown_name("game", game, [REFERENTIAL])
    if game == REFERENTIAL or (game is None and referential):
        from ...eval.viewer.referential.play import open_seat

        _refuse(arc | watched, "ARC-AGI-3 games")
        _refuse(world, "grid worlds")
        show(partial(open_seat, **shared, **referential), terminal)
    else:
        from ...eval.viewer.arc3.opening import open_game

        _refuse(referential, f"`rulegym play {REFERENTIAL}`")
        if game and game.lower().endswith(PUZZLESCRIPT_FILES) and not world:
            # A person is not hurried, but an agent that is stuck needs a fresh start.
            kwargs = {"game": game, "level": arc.pop("level", 0)}
            _refuse(arc, "ARC-AGI-3 games")
            chosen = World("RuleGym/PuzzleScript-v0", kwargs if agent else kwargs | {"limit": None})
        else:
            chosen = _world(world, game, arc) if world else game
        show(partial(open_game, chosen, **shared, **watched, **arc), terminal)


def _world(options: dict[str, Any], game: str | None, arc: dict[str, Any]) -> Any:
    from ...eval.runs.settings import parse_settings
    from ...eval.worlds.settings import WorldSettings

    settings = parse_settings(WorldSettings, options)
    if game is not None:
        raise InputError(f"Play either the game {game} or --env.")
    _refuse(arc, "ARC-AGI-3 games")
    return settings.chosen()[0]


def _nearly_referential(game: str) -> bool:
    near = difflib.get_close_matches(game.lower(), [REFERENTIAL], cutoff=0.8)
    return bool(near) and ":" not in game


def _refuse(options: dict[str, Any], owner: str) -> None:
    if options:
        raise InputError(f"--{next(iter(options)).replace('_', '-')} is only for {owner}.")
