"""Classes of attrs under its classic and its modern decorators."""

from oracle import abilities, run

HEADER = "import attr\nimport attrs\n"
OPTIONS = ("", "", "default=1", "factory=int", "kw_only=True", "default=1, alias='z'")


def make(dice, name):
    lines = []
    for own, base, fields in ((f"_{name}", "", "ab"), (name, f"_{name}", dice.pick("c", "bc", "ca"))):
        decorator = dice.pick("attr.s", "attrs.define", "attrs.define", "attrs.frozen", "attr.dataclass")
        options = dice.options("kw_only=True", "order=True", "eq=False", "unsafe_hash=True")
        lines += [f"@{decorator}(slots=False, {options})", f"class {own}({base}):"]
        lines += [f"    {field}: int = attrs.field({dice.pick(*OPTIONS)})" for field in fields]
    return "\n".join(lines) + "\n"


run(HEADER, make, lambda cls: abilities(cls, "abcz"))
