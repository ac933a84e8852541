"""A tiny game file in the official manner: walk right to the end of a corridor, three times.

ACTION4 walks, ACTION1 loses, ACTION2 raises, ACTION5 is not offered but would paint, and a click
paints its pixel.
"""

from arcengine import ARCBaseGame, Camera, GameAction, Level, Sprite

LENGTH = 2


class Corr(ARCBaseGame):
    def __init__(self, seed=0):
        levels = [
            Level([Sprite([[8 + seed % 4] * 2] * 2, name="walker", x=0, y=10 * row)])
            for row in range(3)
        ]
        super().__init__("corr", levels, Camera(background=0), available_actions=[1, 2, 4, 6])

    def step(self):
        (walker,) = self.current_level.get_sprites_by_name("walker")
        if self.action.id == GameAction.ACTION4:
            walker.move(4, 0)
            if walker.x == 4 * LENGTH:
                self.next_level()
        elif self.action.id == GameAction.ACTION1:
            self.lose()
        elif self.action.id == GameAction.ACTION2:
            raise KeyError("no such sprite")
        elif self.action.id in (GameAction.ACTION5, GameAction.ACTION6):
            x, y = self.action.data.get("x", 63), self.action.data.get("y", 63)
            self.current_level.add_sprite(Sprite([[3]], x=x, y=y))
        self.complete_action()
