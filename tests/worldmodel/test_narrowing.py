import numpy as np

from rulegym.worldmodel.boards.catalogue import Catalogue, Look
from rulegym.worldmodel.language.laws import Condition, Effect, Law
from rulegym.worldmodel.language.pictures import Picture, kind_of, shape_of
from rulegym.worldmodel.language.words import Aspect, Attribute, Verb, View
from rulegym.worldmodel.learning.families import Families
from rulegym.worldmodel.learning.narrowing import with_subject


def test_a_denial_that_tells_apart_two_looks_of_one_kind_is_kept():
    catalogue, small = Catalogue(0, False), Picture.of(np.array([[1, 1], [1, -1]]), int)
    large = small.enlarged(2)
    looks = [catalogue.number(Look(1, picture)) for picture in (small, large)]
    denial = Condition(View.SELF, Aspect.IS, Attribute.SHAPE, frozenset([shape_of(large)]), True)
    law = Law(Effect(Verb.LOSE, 1), frozenset([denial]))
    narrow = with_subject(law, np.array(looks[:1]), catalogue, Families(catalogue))
    own = Condition(View.SELF, Aspect.IS, Attribute.KIND, frozenset([kind_of(small)]))
    assert narrow.conditions == {denial, own}
