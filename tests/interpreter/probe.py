"""Imports an installed package and records what the interpreter sees. Runs in a scratch environment.

Usage: probe.py SITE OUTPUT TOP_LEVEL... [--ask FILE]

Without --ask it lists the public API. With it, it looks up the paths in FILE.
"""

import ast
import contextlib
import dis
import functools
import importlib
import inspect
import itertools
import json
import os
import sys
import types
import warnings
from pathlib import Path

MISSING = object()
PROTOCOLS = {
    f"__{name}__"
    for name in [
        "call",
        "iter",
        "next",
        "len",
        "getitem",
        "setitem",
        "delitem",
        "enter",
        "exit",
        "aenter",
        "aexit",
        "aiter",
        "await",
    ]
}


@functools.cache
def load(name):
    try:
        return importlib.import_module(name)
    except BaseException:  # noqa: BLE001 - other people's code may raise anything
        return None


def public_modules(site, top):
    files = [site / f"{top}.py"] if (site / f"{top}.py").exists() else sorted((site / top).rglob("*.py"))
    for file in files:
        parts = [part for part in file.relative_to(site).with_suffix("").parts if part != "__init__"]
        hidden = any(part.startswith("_") or part == "tests" or not part.isidentifier() for part in parts)
        if not hidden and not parts[-1].startswith("test_") and parts[-1] not in ("conftest", "setup"):
            yield ".".join(parts)


def attribute(holder, name):
    # A metaclass's `__call__` is not the instances'.
    if name in PROTOCOLS and inspect.isclass(holder) and not any(name in vars(base) for base in holder.__mro__):
        return MISSING
    if name == "__hash__" and holder.__hash__ is None:
        return MISSING
    try:
        return getattr(holder, name)
    except BaseException:  # noqa: BLE001 - other people's code may raise anything
        return inspect.getattr_static(holder, name, MISSING)


def public_names(module):
    """`__all__`, or else what the module defines, and what a package takes from its own modules."""
    if isinstance(vars(module).get("__all__"), (list, tuple)):
        return [name for name in module.__all__ if isinstance(name, str)]
    try:
        body = ast.parse(inspect.getsource(module)).body
    except (OSError, TypeError):
        body = []
    targets = [target for node in body if isinstance(node, ast.Assign) for target in node.targets]
    targets += [node.target for node in body if isinstance(node, ast.AnnAssign)]
    assigned = {target.id for target in targets if isinstance(target, ast.Name)}
    imports = [node for top in body for node in ast.walk(top) if isinstance(node, (ast.Import, ast.ImportFrom))]
    imported = {alias.asname or alias.name for node in imports for alias in node.names}
    # `optional = None` before `import optional` is an import.
    assigned -= {name for name in imported if vars(module).get(name) is None}
    names = []
    for name, value in list(vars(module).items()):
        home = attribute(value, "__module__") if issubclass(type(value), (type, types.FunctionType)) else None
        is_own = isinstance(home, str) and f"{home}.".startswith(f"{module.__name__}.")
        is_plumbing = type(value).__name__ in ("TypeVar", "ParamSpec", "Logger", "module")
        if not name.startswith("_") and (is_own or name in assigned) and not is_plumbing:
            names.append(name)
    return names


def signature(value, holder=None, name=None):
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return None
    try:
        parameters = list(inspect.signature(value).parameters.values())
    except (ValueError, TypeError, AttributeError):
        return None
    raw = inspect.getattr_static(holder, name, None) if inspect.isclass(holder) else None
    if (
        (inspect.isfunction(raw) or raw is not None and inspect.ismethoddescriptor(value))
        and parameters
        and parameters[0].kind <= 1
    ):
        parameters = parameters[1:]
    is_protocol = name in PROTOCOLS and name != "__call__"
    kinds = [0 if each.kind == 1 and (is_protocol or each.name.startswith("__")) else each.kind for each in parameters]
    return [
        [each.name, int(kind), each.default is not each.empty] for each, kind in zip(parameters, kinds, strict=True)
    ]


def identity(value, path):
    if inspect.isclass(value) or inspect.isfunction(value):
        return f"{value.__module__}.{value.__qualname__}"
    return path


@functools.cache
def written_names(module_name):
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module_name]))
    except (OSError, TypeError, KeyError):
        return set()
    names = {
        node.name for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
    }
    names |= {node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    return names | {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


def is_written(module_name, name):
    """Whether any statement of the module binds the name; if none does, running code made it."""
    return name in written_names(module_name)


def list_name(module, name, tops):
    path, value = f"{module.__name__}.{name}", attribute(module, name)
    if value is not MISSING and not inspect.ismodule(value):
        home = value.__module__ if inspect.isclass(value) or inspect.isfunction(value) else module.__name__
        yield path, (identity(value, path), is_written(home, name) or is_written(module.__name__, name))
        for base in reversed(value.__mro__) if inspect.isclass(value) else ():
            for member in vars(base) if str(base.__module__).split(".")[0] in tops else ():
                if not member.startswith("_") or member in PROTOCOLS:
                    own = inspect.unwrap(value) if inspect.isfunction(value := vars(base)[member]) else value
                    alias = inspect.isclass(own) or hasattr(value, "__wrapped__") and inspect.isfunction(own)
                    definition = identity(own, path) if alias else f"{identity(base, path)}.{member}"
                    yield f"{path}.{member}", (definition, is_written(base.__module__, member))


def list_api(site, tops):
    """Each public path, with the definition behind it, so that one fact is counted once."""
    api = {}
    for module_name in (name for top in tops for name in public_modules(site, top)):
        if (module := load(module_name)) is not None and module.__name__ == module_name:
            api[module_name] = (module_name, True)
            for name in public_names(module):
                # Proxies raise all sorts of things when they are looked at.
                with contextlib.suppress(Exception):
                    api.update(list_name(module, name, tops))
    return api


def sets_on_instances(cls, name):
    """The bytecode of a method stores the attribute, or the class declares it."""
    for base in cls.__mro__:
        if name in vars(base).get("__annotations__", {}):
            return True
        for function in filter(inspect.isfunction, vars(base).values()):
            steps = itertools.pairwise(dis.get_instructions(inspect.unwrap(function)))
            if any((before.argval, step.opname, step.argval) == ("self", "STORE_ATTR", name) for before, step in steps):
                return True
    return False


@functools.cache
def is_module(site, *parts):
    place = site.joinpath(*parts)
    return Path(f"{place}.py").exists() or any(place.glob("*.py")) or any(place.parent.glob(f"{place.name}.*so"))


def look_up(site, path):
    """Whether the path exists, with its signature; None where its module fails to import."""
    parts = path.split(".")
    count = max((count for count in range(1, len(parts) + 1) if is_module(site, *parts[:count])), default=0)
    if count == 0:
        return {"exists": False}
    if (value := load(".".join(parts[:count]))) is None:
        return None
    if count == len(parts) > 1 and callable(shadow := attribute(load(".".join(parts[:-1])), parts[-1])):
        value = shadow
    holder = None
    for index, name in enumerate(parts[count:], count):
        holder, value = value, attribute(value, name)
        if value is MISSING:
            if index == count and callable(shadow := attribute(load(".".join(parts[: count - 1])), parts[count - 1])):
                holder, value = shadow, attribute(shadow, name)
            if value is MISSING:
                return {"exists": inspect.isclass(holder) and sets_on_instances(holder, name)}
    return {"exists": True, "module": count == len(parts), "signature": signature(value, holder, parts[-1])}


def main():
    site, output, *tops = sys.argv[1:]
    asked = json.loads(Path(tops[-1]).read_text()) if "--ask" in tops else None
    tops = tops[:-2] if asked is not None else tops
    sys.path.insert(0, site)
    sys.argv[1:] = []
    warnings.simplefilter("ignore")
    if "django" in tops:
        apps = ["auth", "contenttypes", "admin", "sessions", "messages", "sites", "flatpages", "redirects"]
        importlib.import_module("django.conf").settings.configure(INSTALLED_APPS=[f"django.contrib.{a}" for a in apps])
        importlib.import_module("django").setup()
    if asked is None:
        result = list_api(Path(site), tops)
    else:
        result = {}
        for path in asked:
            with contextlib.suppress(Exception):
                result[path] = look_up(Path(site), path)
    Path(output).write_text(json.dumps(result))
    # Some modules leave threads behind.
    os._exit(0)


if __name__ == "__main__":
    main()
