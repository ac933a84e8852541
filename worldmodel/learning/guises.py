"""Learn which values show where a thing stands on some ground, as a crate on its target."""

from .. import table as t
from ..grids import Frame
from ..workspace import Guise


class GuiseLearner:
    """Takes a guise for true as soon as one is seen, and never again once a step refutes it."""

    def __init__(self) -> None:
        self._refuted: set[Guise] = set()

    def observe(self, known: tuple[Guise, ...], table: t.Table, frame: Frame) -> tuple[Guise, ...]:
        """The guises after a step whose rows have their true moves, and that has led to `frame`."""
        things, pitch = table["things"][1 : table["count"]], int(table["pitch"])
        moved = things[(things["dx"] | things["dy"] != 0) & (things["riding"] == 0)]
        floor, found = int(table["hidden"][t.FLOOR]), dict.fromkeys(known)
        movers = {*things["colour"][things["layer"] > 0].tolist(), *moved["colour"].tolist()}
        fields = ["colour", "colours", "area", "x", "y", "dx", "dy"]
        for own, colours, area, x, y, dx, dy in moved[fields].tolist() if floor >= 0 else ():
            x, y = x + dx, y + dy
            inside = 0 <= x < frame.shape[1] and 0 <= y < len(frame)
            if not (inside and area == pitch**2 and colours == t.folded(own)):
                continue
            seen = Guise(own, int(table["backdrop"][y, x]), int(frame[y, x]))
            if seen.shown != own and seen.shown in movers - {guise.shown for guise in found}:
                continue
            # One guise has a ground and a value of its own.
            rivals = (g for g in found if g.own == own and (g[1] == seen[1]) != (g[2] == seen[2]))
            if wrong := {guise for guise in rivals if seen.ground not in movers}:
                self._refuted |= wrong
            elif len({*seen, floor}) == 4 and seen.ground not in movers:
                taken = {value for guise in found for value in guise}
                based = all(guise.shown not in seen[:2] for guise in found)
                uniform = (frame[y : y + pitch, x : x + pitch] == seen.shown).all()
                found |= {seen: None} if based and uniform and seen.shown not in taken else {}
        return tuple(guise for guise in found if guise not in self._refuted)
