"""Classes with several bases, each of whose `run` takes a keyword of its own."""

import inspect

from oracle import run


def make(dice, name):
    classes, lines = [], []
    for index in range(6):
        own = name if index == 5 else f"_{name}_{index}"
        bases = dict.fromkeys(dice.pick(None, *classes) for _ in range(3))
        ordered = sorted(filter(None, bases), reverse=dice.pick(True, True, False))
        method = f"def run(self, *, k{index}): return {index}"
        lines.append(f"class {own}({', '.join(ordered)}):")
        lines.append("    " + ("pass" if index == 5 else dice.pick(method, "pass")))
        classes.append(own)
    return "\n".join(lines) + "\n"


run("", make, lambda cls: set(inspect.signature(cls.run).parameters) if hasattr(cls, "run") else set(), 2500)
