"""Data classes with a base, and every option that changes a call, an attribute or hashing."""

from oracle import abilities, run

HEADER = "import dataclasses as dc\nfrom dataclasses import field as _field\n"
VALUES = (
    "",
    "",
    " = 1",
    " = _field(default_factory=int)",
    " = _field(kw_only=True)",
    " = _field(default=1, kw_only=False)",
)


def make(dice, name):
    frozen = dice.pick("", "", "frozen = True, ")
    lines = []
    for own, base, fields in ((f"_{name}", "", "ab"), (name, f"_{name}", dice.pick("c", "bc", "ca"))):
        options = dice.options("kw_only=True", "order=True", "eq=False", "unsafe_hash=True", "slots=True")
        lines += [f"@dc.dataclass({frozen}{options})", f"class {own}({base}):"]
        lines.append(dice.pick("    pass", "    pass", "    pass", "    _: dc.KW_ONLY"))
        lines += [f"    {field}: int{dice.pick(*VALUES)}" for field in fields]
    return "\n".join(lines) + "\n"


run(HEADER, make, lambda cls: abilities(cls, "abc"))
