"""Writes an old and a new package of random classes, and prints those that really break."""

import itertools
import operator
import random
import sys
import types
from pathlib import Path

FIELDS = "abc"


class Dice:
    """Makes the old side's choices again for the new side, but for one or two of them."""

    def __init__(self, seed, changed=()):
        self.random, self.changed, self.count = random.Random(seed), changed, 0

    def pick(self, *choices):
        index = self.random.randrange(1000)
        self.count += 1
        if self.count in self.changed:
            index += 1 + self.random.getstate()[1][0] % 7
        return choices[index % len(choices)]

    def options(self, *options):
        """Each option is left out twice as often as it is given."""
        return ", ".join(filter(None, (self.pick("", "", option) for option in options)))


def load(header, source, name):
    module = sys.modules["case"] = types.ModuleType("case")
    exec(header + source, vars(module))  # noqa: S102
    return getattr(module, name)


def attempt(action):
    try:
        return action()
    except (TypeError, AttributeError, ValueError):
        return None


def abilities(cls, keywords):
    """The calls that work, with where their arguments land, and what an instance allows."""
    found = set()
    for count, size in itertools.product(range(4), range(4)):
        for names in itertools.combinations(keywords, size):
            given = {name: ord(name) for name in names}
            made = attempt(lambda count=count, given=given: cls(*range(100_001, 100_001 + count), **given))
            if made is None:
                continue
            values = {field: getattr(made, field, None) for field in FIELDS}
            passed = [*range(100_001, 100_001 + count), *given.values()]
            landed = frozenset(item for item in values.items() if item[1] in passed)
            # A model ignores a keyword that it does not know, which is no use of it.
            if len(landed) == len(passed):
                found.add((count, names, landed))
                sample = made
    if not found:
        raise ValueError("no call works")
    field = next(field for field in FIELDS if hasattr(sample, field))
    tests = {
        "hash": lambda: hash(sample),
        "order": lambda: operator.lt(sample, sample),
        "set": lambda: setattr(sample, field, 1) or True,
    }
    found.update(name for name, test in tests.items() if attempt(test) is not None)
    return found


def run(header, make, observe, cases=600):
    """`make(dice, name)` gives a case's source, and `observe(cls)` the set of what works."""
    sides = {"old": [header], "new": [header]}
    for number in range(cases):
        name, dice = f"C{number}", Dice(number)
        old = make(dice, name)
        changed = random.Random(-number).sample(range(1, dice.count + 1), 2)
        new = make(Dice(number, changed), name)
        try:
            before, after = (observe(load(header, source, name)) for source in (old, new))
        except (TypeError, ValueError, AttributeError, SyntaxError):  # The library refuses the class.
            continue
        sides["old"].append(old)
        sides["new"].append(new)
        if before - after:
            print(name)
    for side, sources in sides.items():
        Path(side, "pkg").mkdir(parents=True)
        Path(side, "pkg/__init__.py").write_text("\n".join(sources))
