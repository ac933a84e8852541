"""Finds the laws that have fired in a step."""

from ..compiled import kernel
from ..grids import Mask
from ..language.words import Verb
from .firing import fire
from .pointers import bare
from .program import Program
from .tape import Small, Tape


@kernel
def note_firings(
    tape_arrays: Tape, program_arrays: Program, frames: int, fired: Small, has_fired: Mask
) -> None:
    """Mark each law that fires in any of a tape's first frames."""
    tape, program = bare(tape_arrays), bare(program_arrays)
    for place in range(len(program.laws)):
        law = program.laws[place]
        for number in range(frames):
            if tape.frames[number].stage == min(law.verb, Verb.PAY.value) & ~1:
                has_fired[place] |= fire(tape, number, program, law, fired) > 0
