"""Game folders, hand-made lives, and the toolkit's own server on 127.0.0.1."""

import json
import logging
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rulegym.envs.arc3.steps import GameState, Step

CORRIDOR_SOURCE = Path(__file__).with_name("corridor_game.py").read_text()
RELAPSING_SOURCE = f"{CORRIDOR_SOURCE}\n    def handle_reset(self):\n        self.full_reset()\n"
"""The corridors as a game that answers every RESET by starting again from the first."""
RESET, LOSE, CRASH, WALK, UNOFFERED = 0, 1, 2, 4, 5
ANONYMOUS_KEY = "anonymous-secret"


def install_game(folder, game_id="corr-0001", source=CORRIDOR_SOURCE, **metadata):
    name, version = game_id.split("-")
    place = folder / name / version
    place.mkdir(parents=True)
    (place / f"{name}.py").write_text(source.replace("class Corr", f"class {name.title()}"))
    (place / "metadata.json").write_text(json.dumps({"game_id": game_id, **metadata}))
    return folder


def board(*boxes):
    """A frame of colour 0 with each (colour, x, y, width, height) painted in turn."""
    frame = np.zeros((64, 64), np.uint8)
    for colour, x, y, width, height in boxes:
        frame[y : y + height, x : x + width] = colour
    return frame


def step(action, frame, state=GameState.NOT_FINISHED, levels=0):
    action = action if isinstance(action, tuple) else (action, 0, 0)
    return Step("toy-1", action, (frame,), state, levels, 3, (1, 2, 3, 4))


def sliding_life(actions):
    """A 2 by 2 block that ACTION4 moves right by three pixels."""
    return [step(4 if n else 0, board((8, 3 * n, 30, 2, 2))) for n in range(actions + 1)]


@dataclass
class Server:
    requests: list = field(default_factory=list)
    """The path and cookies of each request."""
    refusals: dict = field(default_factory=dict)
    """For a path, the statuses with which to answer its next requests."""
    answers: dict = field(default_factory=dict)
    """For a path, the JSON with which to answer its next requests, with status 200."""

    def count(self, ending):
        return sum(path.endswith(ending) for path, _ in self.requests)


@contextmanager
def serve(games_dir, monkeypatch, competition=False):
    """Point the toolkit at its own server, given the two routes that this server lacks."""
    import flask
    from werkzeug.serving import make_server

    from rulegym.envs.arc3.toolkit import import_toolkit

    toolkit = import_toolkit()
    from arc_agi.server import create_app

    for name in ("OPERATION_MODE", "ARC_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    arcade = toolkit.Arcade(
        operation_mode=toolkit.OperationMode.OFFLINE,
        environments_dir=str(games_dir),
        logger=logging.Logger("server", logging.CRITICAL),
    )
    app, _ = create_app(arcade, competition_mode=competition, add_cookie=_add_cookie)
    log = Server()

    @app.before_request
    def watch():
        log.requests.append((flask.request.path, dict(flask.request.cookies)))
        if statuses := log.refusals.get(flask.request.path):
            return f"refused for {flask.request.headers.get('X-API-Key')}", statuses.pop(0)
        if answers := log.answers.get(flask.request.path):
            return answers.pop(0)
        return None

    @app.get("/api/games/anonkey")
    def anonymous_key():
        return {"api_key": ANONYMOUS_KEY}

    @app.get("/api/games/<game_id>/source")
    def source(game_id):
        name, version = game_id.split("-")
        return (games_dir / name / version / f"{name}.py").read_text()

    server = make_server("127.0.0.1", 0, app)
    monkeypatch.setattr(logging.getLogger("werkzeug"), "disabled", True)
    monkeypatch.setenv("ARC_BASE_URL", f"http://127.0.0.1:{server.port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield log
    finally:
        server.shutdown()
        thread.join()


def _add_cookie(response, _key):
    import flask

    renewals = int(flask.request.cookies.get("renewals", 0))
    response.set_cookie("renewals", str(renewals + 1))
    return response
