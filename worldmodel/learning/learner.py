"""Learns from each step: align it, find the effects that it refutes, and fit those again."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from ..boards.board import LOOK, Board
from ..grids import CLICK, Ending
from ..language.counts import MOST_COUNTS, Count, CountStates
from ..language.laws import Law
from ..language.templates import Templates
from ..language.words import NO_WAY, LookSource, Verb
from ..running.engine import Engine
from ..running.program import Compiler
from ..running.reel import Moment
from ..running.tallies import changes_between
from ..running.tape import Small
from .abduction import Abducer
from .arrows import Arrows
from .credit import Credit
from .drawings import Tables
from .families import Families
from .fitting import Fitter
from .history import AlignedStep, History, TapedStep
from .ledger import Ledger
from .memories import Memories
from .motion import Motion
from .reviews import Reviewer
from .scripts import Forecast, closest_forecast, script_of
from .sifting import Excuses
from .trials import Evidence

MOST_BYTES, MOST_STEPS = 2**26, 1200
"""Past so many bytes of frames, or so many steps, half of the history is forgotten."""
MOST_CREDIT = 30_000_000
READING_WORK = 100_000
"""For each step that is read again."""
THOROUGH = 0.8
"""With less than this share of the most credit, the learner only mends its laws."""
LASTING_CHANCE = 300
"""After so many steps with laws of chance, a world is taken really to have some."""
SUPERSEDING_HITS = 40
"""A chance that was given stands until its law has held so often."""
FEWEST_BETWEEN = 16
"""If nothing goes wrong, the chances are revised at most once in so many steps."""
MOST_REVISED = 12
"""When the history is read again, so many of its latest steps are searched for missed events."""


class Learner:
    """The laws of one world so far, with the history that they rest on."""

    def __init__(
        self, engine: Engine, arrows: Mapping[int, int], templates: Sequence[Law], excuses: Excuses
    ) -> None:
        self._engine, self._catalogue = engine, engine.compiler.catalogue
        self.arrows, self._arrows = dict(arrows), Arrows(arrows)
        self._families, self._reviewer = Families(self._catalogue), Reviewer(excuses)
        self._may_count = excuses.counts
        self._motion = Motion(self._reviewer)
        self._memories, self._memory = Memories(self._catalogue, engine.counts), Memories.blank()
        self.was_lucky = False
        """Whether the laws allowed the last step, and yet thought another likelier."""
        self._templates, self._given = Templates(templates), [*engine.laws]
        """A law that the learner was given stands until it raises a false alarm."""
        self.count = 0
        """How many steps have been observed. Each step that is kept has its number."""
        self._ledgers = Ledger(Verb.BECOME, self._reviewer), Ledger(Verb.PAY, self._reviewer)
        self._doubtful: list[TapedStep] = []
        self._still = set[int]()
        """The kinds that are taken never to move."""
        self._tables = Tables()
        self._chancy_steps = 0
        """For how many steps some law has had a chance."""
        self._credit = Credit(MOST_CREDIT, MOST_CREDIT)
        self._begin_history(())

    @property
    def steps(self) -> list[AlignedStep]:
        """The steps that are kept."""
        return [record.step for record in self._history.records]

    def _begin_history(self, steps: Iterable[AlignedStep]) -> None:
        self._history = History(self._catalogue)
        self._forget_trials()
        for step in steps:
            self._history.add(step)

    def _forget_trials(self) -> None:
        evidence = Evidence(self._history, self._engine, self._templates, self._memories)
        self._fitter = Fitter(evidence, self._engine, self._families, self._may_count)

    @property
    def is_in_debt(self) -> bool:
        """Whether it has lately worked more than its steps have earned."""
        return self._credit.is_in_debt

    @property
    def _has_new_facings(self) -> bool:
        return self._families.facings() not in ((), self._engine.compiler.facings)

    def forget_since(self, count: int) -> None:
        """Forget the steps after the first so many, because they are to be read again."""
        self._begin_history(step for step in self.steps if step.number < count)
        self._credit.spend(READING_WORK * (self.count - count))
        self.count, self._doubtful = count, []

    def forget_keys(self, keys: Container[int]) -> None:
        """Forget the steps of some keys, because no law is to explain them."""
        self._begin_history(step for step in self.steps if step.moment.key not in keys)
        self._doubtful = self._history.records[-1:]

    def observe(
        self,
        before: Board,
        moment: Moment,
        after: Board,
        ending: Ending,
        reward: int,
        is_seen: bool,
    ) -> Board:
        """Take in a real step. Gives the board after it, whose things have their hidden columns."""
        forecast = closest_forecast(self._engine, before, moment, after, (ending, reward))
        guess, script, self.was_lucky = forecast
        is_foreseen = guess.board.fingerprint == after.fingerprint
        if not is_foreseen:
            script = self._script((before, moment, after), forecast)
        is_foreseen &= (guess.ending, guess.reward) == (ending, reward)
        memory = self._memory if moment.clock else Memories.blank()
        changes = changes_between(self._catalogue, before, after)
        self._memory = self._memories.after(memory, moment.key, changes)
        told = ending, reward, self.count, is_seen, is_foreseen
        record = self._history.add(
            AlignedStep(before, moment, after, script, (memory, self._memory), *told)
        )
        self.count += 1
        self._engine.met.add(after.things)
        self._families.learn(record)
        if is_seen:
            self._reviewer.repeats.note(before, moment, after)
        if moment.key != CLICK and is_seen:
            first = script[script[:, 0] == 0]
            kinds = self._families.of_looks[before.things[first[:, 1], LOOK]]
            self._arrows.count(moment.key, zip(kinds.tolist(), first[:, 2].tolist(), strict=True))
        if not is_foreseen:
            self._doubtful.append(record)
        return record.step.after

    def _script(self, step: tuple[Board, Moment, Board], forecast: Forecast) -> Small:
        return script_of(self._engine, self._families, self._still, step, forecast)

    @property
    def tallies(self) -> CountStates:
        """Those of the laws' counts, after the last step."""
        return self._memories.tallies(self._engine.counts, self._memory)

    def revise(self) -> None:
        """Revise the laws if any step since the last revision was not foreseen."""
        self._credit.earn()
        self._reviewer.note_step()
        self._chancy_steps += self._engine.has_chance
        if self._chancy_steps == LASTING_CHANCE and self._engine.has_chance:
            self._pardon_the_lawless()
        is_stale = (self._reviewer.is_stale(law.effect) for law in self._engine.laws if law.chance)
        if self._has_new_facings or (self.count % FEWEST_BETWEEN == 0 and any(is_stale)):
            self._doubtful += self._history.records[-1:]
        if self._doubtful and not self.is_in_debt:
            self._revise_motion()
            self._given = [
                law for law in self._given if not self._fitter.evidence.trial(law).errors
            ]
            doubtful, self._doubtful = self._doubtful[::-1], []
            fitter, found = self._fitter, self._motion.laws
            abducer = Abducer(self._history, self._tables, self._still)
            for ledger in self._ledgers:
                # Chance may use up the credit at every step, and must not keep endings unexplained.
                fitter.is_thorough |= self._engine.has_chance and ledger.stage == Verb.PAY
                eventful = [record for record in doubtful if record.events[ledger.stage]]
                ledger.revise(fitter, eventful[:MOST_REVISED], abducer)
                found += ledger.trusted(fitter)
                self._pay()
            self._given = [law for law in self._given if not self._is_superseded(law, found)]
            laws = dict.fromkeys([*self._given, *map(fitter.narrowed, self._besides_given(found))])
            self._engine.obey(_within_limits(sorted(laws, key=_order)))
            self._pay()
        if self._history.reel.bytes > MOST_BYTES or len(self._history.records) > MOST_STEPS:
            self._thin_out()

    def _pardon_the_lawless(self) -> None:
        """Let the kinds whose moves have seemed lawless move again, since that may have been
        chance. All habits are then counted afresh."""
        if self._still - (trails := self._families.habits.trails()):
            self._align_again(self.arrows, trails)
            self._families.count_habits_again(self._history.records)

    def _pay(self) -> None:
        self._credit.spend(self._fitter.evidence.work)
        self._fitter.evidence.work = 0

    def _is_superseded(self, given: Law, found: Sequence[Law]) -> bool:
        """Whether a given law of chance, which no step can refute, gives way to learned ones."""
        trial = self._fitter.evidence.trial
        if not given.chance or len(hits := trial(given).hits) < SUPERSEDING_HITS:
            return False
        return not set(hits).difference(*(trial(law).hits for law in found))

    def _besides_given(self, laws: Sequence[Law]) -> Iterator[Law]:
        """The laws that explain something which the given laws of their effect do not."""
        trial = self._fitter.evidence.trial
        for law in laws:
            given = [trial(other).hits for other in self._given if other.effect == law.effect]
            if not given or set(trial(law).hits).difference(*given):
                yield law

    def _revise_motion(self) -> None:
        """Revise which keys and kinds point which way, what moves at all, and then how."""
        trails = self._families.habits.trails() if self._catalogue.is_layered else set[int]()
        if (arrows := self._arrows.ways()) != self.arrows or trails - self._still:
            self._align_again(arrows, self._still | trails)
        if self._engine.has_chance != self._templates.is_wary:
            self._templates.is_wary = self._engine.has_chance
            self._forget_trials()
        if self._has_new_facings:
            facings = self._families.facings()
            self._engine.met.compiler = Compiler(self._catalogue, facings)
            self._forget_trials()
            self._learn_changes_again()
        self._fitter.is_thorough = self._credit.left > THOROUGH * MOST_CREDIT
        self._motion.revise(self._fitter)
        if not self._catalogue.is_layered:
            return
        if lawless := self._motion.lawless(self._fitter, self._families) - self._still:
            self._align_again(self.arrows, self._still | lawless)
            self._motion.revise(self._fitter)

    def _learn_changes_again(self) -> None:
        """Drop the laws of change, since a new word may say them more briefly, and doubt the latest
        step in which each key has changed anything."""
        self._ledgers = Ledger(Verb.BECOME, self._reviewer), self._ledgers[1]
        eventful = (record for record in self._history.records if record.events[Verb.BECOME])
        self._doubtful = [*self._doubtful, *{r.step.moment.key: r for r in eventful}.values()]

    def _thin_out(self) -> None:
        """Keep half of the steps: the latest quarter, and those that were not foreseen."""
        steps, kept = self.steps, list[AlignedStep]()
        older = range(len(steps) - len(steps) // 4)
        ranked = sorted(older, key=lambda n: not steps[n].was_foreseen or bool(steps[n].ending))
        forgotten = {*ranked[: len(steps) // 2]}
        for place, step in enumerate(steps):
            if place not in forgotten:
                step = step._replace(follows_gap=step.follows_gap or place - 1 in forgotten)
                kept.append(step if step.was_foreseen else self._realigned(step))
        self._begin_history(kept)
        self._doubtful = []

    def _realigned(self, step: AlignedStep) -> AlignedStep:
        """A step with the moves that today's laws and habits make likeliest."""
        tallies = self._memories.tallies(self._engine.counts, step.memories[0])
        guess = self._engine.imagine(step.before, step.moment._replace(tallies=tallies))
        forecast = Forecast(guess, self._engine.script())
        return step._replace(script=self._script((step.before, step.moment, step.after), forecast))

    def _align_again(self, arrows: dict[int, int], still: set[int]) -> None:
        """Take up other arrows, or other kinds that never move."""
        is_stilled, steps = still != self._still, list[AlignedStep]()
        self.arrows, self._still = arrows, still
        for step in self.steps:
            moment = step.moment._replace(pointed=arrows.get(step.moment.key, NO_WAY))
            is_stale = moment != step.moment or is_stilled
            steps.append(self._realigned(step._replace(moment=moment)) if is_stale else step)
        self._begin_history(steps)
        self._doubtful = [*self._history.records]


def _within_limits(laws: Sequence[Law]) -> list[Law]:
    """Some laws, without any that would ask about too many counts."""
    kept, counts = list[Law](), set[Count]()
    for law in laws:
        if len(more := counts.union(law.counts)) <= MOST_COUNTS:
            kept.append(law)
            counts = more
    return kept


def _order(law: Law) -> tuple[int, ...]:
    """Moves keep their order. Of two changes the later wins, so the more particular comes last.
    Laws of chance come after the others, in their own order."""
    effect = law.effect
    if effect.stage == Verb.MOVE:
        return (effect.verb,)
    if law.chance:
        return effect.stage, 2
    return effect.stage, effect.source != LookSource.NOTHING, len(law.conditions)
