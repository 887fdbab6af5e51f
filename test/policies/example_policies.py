"""Policies as users might write them, well and badly."""

import time

from vln_robot import Finish, Move, Turn


class Scripted:
    """Its instruction is Python for the commands, or for anything else that it should return."""

    def reset(self, text):
        self.left = list(eval(f"[{text}]", {"Move": Move, "Turn": Turn, "Finish": Finish}))

    def act(self, observation):
        return self.left.pop(0)


class Slow:
    """`sleep N` and `spin N` take that many seconds over each turn; `done` arrives at once."""

    def reset(self, text):
        self.words = text.split()

    def act(self, observation):
        if self.words == ["done"]:
            return Finish(True)
        until = time.monotonic() + float(self.words[1])
        while time.monotonic() < until:
            if self.words[0] == "sleep":
                time.sleep(0.1)
        return Turn(0.1)


class NeedsAnArgument(Scripted):
    def __init__(self, argument):
        self.argument = argument
