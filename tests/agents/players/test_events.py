from arc3_fixtures import board
from player_driving import experience, scenery_of

from rulegym.agents.players.events import Events
from rulegym.agents.players.view import View


def street(x):
    return board((8, 20, 10, 4, 4), (8, 32, 10, 4, 4), (14, 44, 10, 4, 4), (9, x, 10, 4, 4))


def events_after(*places):
    scenery = scenery_of(street(0))
    experience(scenery, street(0), 4, street(4))
    events = Events(scenery)
    for x in (4, *places):
        events.witness(View(street(x)))
    return events


def test_a_new_position_is_no_event_but_touching_and_entering_are():
    events = events_after()
    assert events.newest(View(street(8))) == (0.0, None)
    (less, touch), (more, enter) = (events.newest(View(street(x))) for x in (16, 20))
    assert events.describe(touch) == "make blue touch something red"
    assert events.describe(enter) == "make blue enter something red"
    assert less < more


def test_a_thing_like_one_already_entered_is_worth_less_than_a_new_kind():
    events = events_after(16, 20)
    same, alike, new = (events.newest(View(street(x)))[0] for x in (20, 32, 44))
    assert same == 0 < alike < new


def test_an_event_that_does_not_come_off_loses_its_worth():
    events = events_after()
    worth, event = events.newest(View(street(44)))
    events.attempt(event)
    assert events.newest(View(street(44)))[0] < worth / 2
