"""Models of pydantic 1 and 2, with defaults, aliases and settings."""

from oracle import abilities, run

HEADER = "from typing import Optional\nimport pydantic as two\nimport pydantic.v1 as one\n"
VALUES = ("", "", " = 1", " = ...", " = M.Field(...)", " = M.Field(default_factory=int)", " = M.Field(1, alias='Z')")


def make(dice, name):
    version = ("one", "two")[int(name[1:]) % 2]
    by_name = "populate_by_name" if version == "two" else "allow_population_by_field_name"
    lines = []
    for own, base, fields in ((f"_{name}", f"{version}.BaseModel", "ab"), (name, f"_{name}", dice.pick("c", "bc"))):
        lines.append(f"class {own}({base}):")
        for field in fields:
            value = dice.pick(*VALUES).replace("M.", f"{version}.").replace("Z", field.upper())
            lines.append(f"    {field}: {dice.pick('int', 'Optional[int]')}{value}")
        setting = dice.pick("", "", "frozen = True", f"{by_name} = True", "frozen = False")
        if setting:
            forms = f"    class Config:\n        {setting}", f"    model_config = two.ConfigDict({setting})"
            lines.append(forms[version == "two"])
    return "\n".join(lines) + "\n"


run(HEADER, make, lambda cls: abilities(cls, "abcABC"))
