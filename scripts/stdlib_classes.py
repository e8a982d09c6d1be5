"""Prints config/stdlib-classes.txt from the interpreter that runs it.

A line is `name|ancestors|own members`, or `name=canonical name` for another spelling.
"""

import collections.abc
import importlib
import numbers
import os
import typing

MODULES = [
    "builtins",
    "abc",
    "argparse",
    "array",
    "ast",
    "asyncio",
    "cmd",
    "code",
    "codecs",
    "collections",
    "collections.abc",
    "concurrent.futures",
    "configparser",
    "contextlib",
    "csv",
    "datetime",
    "decimal",
    "email.message",
    "enum",
    "fractions",
    "html.parser",
    "http",
    "http.client",
    "http.cookiejar",
    "http.cookies",
    "http.server",
    "importlib.abc",
    "io",
    "ipaddress",
    "json",
    "logging",
    "logging.handlers",
    "numbers",
    "optparse",
    "os",
    "pathlib",
    "pickle",
    "pprint",
    "queue",
    "random",
    "re",
    "shlex",
    "socket",
    "socketserver",
    "ssl",
    "string",
    "subprocess",
    "textwrap",
    "threading",
    "types",
    "unittest",
    "urllib.error",
    "urllib.request",
    "uuid",
    "weakref",
    "xml.etree.ElementTree",
    "xml.sax.handler",
    "xml.sax.saxutils",
]
# Classes that exist for type checkers, or outside the standard library, but are bases everywhere.
EXTRA = """\
typing.Generic|object|__class_getitem__
typing.Protocol|object|__class_getitem__
typing.NamedTuple|tuple collections.abc.Sequence collections.abc.Collection collections.abc.Iterable object|
typing.TypedDict|collections.abc.Mapping collections.abc.Collection collections.abc.Iterable object|
pydantic.BaseModel|object|__iter__ construct copy dict from_orm json model_computed_fields model_config \
model_construct model_copy model_dump model_dump_json model_extra model_fields model_fields_set model_json_schema \
model_parametrized_name model_post_init model_rebuild model_validate model_validate_json model_validate_strings \
parse_file parse_obj parse_raw schema schema_json update_forward_refs validate
pydantic.main.BaseModel=pydantic.BaseModel
pydantic.v1.BaseModel=pydantic.BaseModel"""


def spellings() -> dict[type, list[str]]:
    found: dict[type, list[str]] = {}
    for module in MODULES:
        for name, value in sorted(vars(importlib.import_module(module)).items()):
            is_node = module == "ast" and not name.startswith("Node")
            if isinstance(value, type) and not name.startswith("_") and not is_node:
                home = value.__module__.lstrip("_").split(".")[0]
                if home == module.split(".")[0] or module in ("types", "os", "socket", "weakref"):
                    found.setdefault(value, []).append(name if module == "builtins" else f"{module}.{name}")
    for value, names in found.items():
        names.sort(key=lambda name: name.rpartition(".")[2] != value.__name__)
    return found


def members(value: type, known: dict[type, list[str]]) -> list[str]:
    owners = [value, *(base for base in value.__mro__ if base not in known)]
    names = {name for owner in owners for name, member in vars(owner).items() if member is not None}
    noise = {"__module__", "__dict__", "__weakref__", "__slots__", "__abstractmethods__", "__doc__"}
    return sorted(name for name in names - noise if not name.startswith("_") or name.endswith("__"))


def main() -> None:
    known = spellings()
    virtual: list[typing.Any] = [base for base in known if base.__module__ in (collections.abc.__name__, "numbers")]
    virtual += [os.PathLike, numbers.Number]
    for value, (name, *others) in known.items():
        bases = [base for base in value.__mro__[1:-1] if base in known]
        bases += [base for base in dict.fromkeys(virtual) if base not in value.__mro__ and issubclass(value, base)]
        ancestors = [known[base][0] for base in bases] + ["object"] * (value is not object)
        print(f"{name}|{' '.join(ancestors)}|{' '.join(members(value, known))}")
        home = f"{value.__module__}.{value.__name__}"
        for other in dict.fromkeys([*others, home]):
            if other != name and not other.startswith(("_", "builtins.")):
                print(f"{other}={name}")
    print(EXTRA)


if __name__ == "__main__":
    main()
