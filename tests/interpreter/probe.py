"""Imports an installed package and records what the interpreter sees. Runs in a scratch environment.

Usage: probe.py SITE OUTPUT TOP_LEVEL... [--ask FILE]

Without --ask it lists the public API. With it, it looks up the paths in FILE.
It exits with an error, and writes nothing, if the package does not import.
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
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MISSING = object()
# Why each module that we tried did not import.
IMPORT_ERRORS: dict[str, str] = {}
NOT_API = ("tests", "vendor", "vendored")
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
def load(name: str) -> types.ModuleType | None:
    try:
        return importlib.import_module(name)
    except BaseException as error:  # noqa: BLE001 - other people's code may raise anything
        IMPORT_ERRORS[name] = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        return None


def public_modules(site: Path, top: str) -> Iterator[str]:
    files = [site / f"{top}.py"] if (site / f"{top}.py").exists() else sorted((site / top).rglob("*.py"))
    for file in files:
        parts = [part for part in file.relative_to(site).with_suffix("").parts if part != "__init__"]
        hidden = any(part.startswith("_") or part in NOT_API or not part.isidentifier() for part in parts)
        if not hidden and not parts[-1].startswith("test_") and parts[-1] not in ("conftest", "setup"):
            yield ".".join(parts)


def attribute(holder: Any, name: str) -> Any:
    # A metaclass's `__call__` is not the instances'.
    if name in PROTOCOLS and inspect.isclass(holder) and not any(name in vars(base) for base in holder.__mro__):
        return MISSING
    if name == "__hash__" and holder.__hash__ is None:
        return MISSING
    try:
        return getattr(holder, name)
    except BaseException:  # noqa: BLE001 - other people's code may raise anything
        return inspect.getattr_static(holder, name, MISSING)


def public_names(module: types.ModuleType) -> list[str]:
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


def has_plain_init(value: Any) -> bool:
    """Whether this is a class whose arguments reach a written `__init__` with no metaclass in between."""
    if not inspect.isclass(value) or inspect.isfunction(type(value).__call__):
        return False
    return inspect.isfunction(value.__init__)


def signature(value: Any, holder: Any, name: str) -> list[tuple[str, int, bool]] | None:
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return None
    try:
        parameters = list(inspect.signature(value).parameters.values())
        # A `__new__` that takes anything hides the `__init__` that decides.
        if all(each.kind in (2, 4) for each in parameters) and has_plain_init(value):
            parameters = list(inspect.signature(types.MethodType(value.__init__, value)).parameters.values())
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
        (each.name, int(kind), each.default is not each.empty) for each, kind in zip(parameters, kinds, strict=True)
    ]


def identity(value: Any, path: str) -> str:
    if inspect.isclass(value) or inspect.isfunction(value):
        return f"{value.__module__}.{value.__qualname__}"
    return path


@functools.cache
def written_names(module_name: str) -> set[str]:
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


def is_written(module_name: str, name: str) -> bool:
    """Whether any statement of the module binds the name; if none does, running code made it."""
    return name in written_names(module_name)


def list_name(module: types.ModuleType, name: str, tops: list[str]) -> Iterator[tuple[str, tuple[str, bool]]]:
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


def list_api(site: Path, tops: list[str]) -> dict[str, tuple[str, bool]]:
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


@functools.cache
def stored_on_self(function: types.FunctionType) -> set[str]:
    steps = itertools.pairwise(dis.get_instructions(inspect.unwrap(function)))
    return {step.argval for before, step in steps if step.opname == "STORE_ATTR" and before.argval == "self"}


def sets_on_instances(cls: type, name: str) -> bool:
    """The bytecode of a method stores the attribute, or the class declares it."""
    for base in cls.__mro__:
        if name in vars(base).get("__annotations__", {}):
            return True
        if any(name in stored_on_self(function) for function in filter(inspect.isfunction, vars(base).values())):
            return True
    return False


@functools.cache
def is_module(site: Path, *parts: str) -> bool:
    place = site.joinpath(*parts)
    return Path(f"{place}.py").exists() or any(place.glob("*.py")) or any(place.parent.glob(f"{place.name}.*so"))


def always_raises(value: Any) -> bool | None:
    """Whether no call can return, going by the bytecode; None where a decorator or a subclass decides."""
    if inspect.isclass(value):
        value = value.__init__
    elif isinstance(value, property):
        value = value.fget
    if inspect.ismethod(value):
        value = value.__func__
    if not inspect.isfunction(value):
        return False
    steps = {step.opname for step in dis.get_instructions(inspect.unwrap(value))}
    # A loop that never ends has no return either.
    goes_on = any(step.startswith(("RETURN_VALUE", "RETURN_CONST", "YIELD")) or "BACKWARD" in step for step in steps)
    if goes_on or "RAISE_VARARGS" not in steps:
        return False
    if hasattr(value, "__wrapped__") or getattr(value, "__isabstractmethod__", False):
        return None
    return True


def raises_through_helper(value: Any, depth: int = 3) -> bool:
    """Whether it names a function that always raises, so that its own return may never be reached."""
    if inspect.isclass(value):
        value = value.__init__
    elif isinstance(value, property):
        value = value.fget
    value = getattr(value, "__func__", value)
    if not inspect.isfunction(value) or not depth:
        return False
    names = value.__code__.co_names
    helpers = filter(inspect.isfunction, map(value.__globals__.get, names))
    is_for_python_2 = not {"raise_", "raise_from", "reraise"}.isdisjoint(names)
    return is_for_python_2 or any(always_raises(each) or raises_through_helper(each, depth - 1) for each in helpers)


def is_plain_value(value: Any, holder: Any, name: str) -> bool:
    """Whether calling it must fail. A property, or what an instance stores, may yet be a function."""
    if callable(value) or hasattr(type(value), "__get__"):
        return False
    return not (inspect.isclass(holder) and sets_on_instances(holder, name))


def look_up(site: Path, path: str) -> dict[str, Any]:
    """Whether the path exists, with its signature; or the error, where its module fails to import."""
    parts = path.split(".")
    count = max((count for count in range(1, len(parts) + 1) if is_module(site, *parts[:count])), default=0)
    if count == 0:
        return {"exists": False}
    module_name = ".".join(parts[:count])
    value: Any = load(module_name)
    if value is None:
        return {"error": IMPORT_ERRORS[module_name], "module": count == len(parts)}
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
    # These refuse every operand, and the `|` of `type` is none of the instances'.
    is_refusal = any(value is method for method in (object.__lt__, object.__le__, object.__gt__, object.__ge__))
    if is_refusal or parts[-1] in ("__or__", "__ror__") and isinstance(value, type(int.__call__)):
        return {"exists": False}
    found: dict[str, Any] = {"exists": True, "module": count == len(parts), "signature": None, "raises": None}
    # Proxies raise all sorts of things when they are looked at, but they do exist.
    with contextlib.suppress(Exception):
        found["signature"] = signature(value, holder, parts[-1])
        found["raises"] = always_raises(value)
        found["raises_through_helper"] = raises_through_helper(value)
        found["callable"] = callable(value) or isinstance(value, property)
        found["plain_value"] = is_plain_value(value, holder, parts[-1])
    return found


def require_import(site: Path, top: str) -> None:
    """A package that does not import shows no breaks, which must not pass for a good score."""
    modules = list(public_modules(site, top))
    if not modules:
        sys.exit(f"{top} is not among the installed files")
    if load(top) is None:
        sys.exit(f"{top} does not import: {IMPORT_ERRORS[top]}")
    # An empty `__init__.py` imports even when nothing under it does.
    failed = [name for name in modules if load(name) is None]
    if len(failed) * 2 > len(modules):
        sys.exit(f"{len(failed)} of {len(modules)} modules do not import; {failed[0]}: {IMPORT_ERRORS[failed[0]]}")


def main() -> None:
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
    for top in tops:
        require_import(Path(site), top)
    result: dict[str, Any]
    if asked is None:
        modules = [name for top in tops for name in public_modules(Path(site), top)]
        unimportable = {name: IMPORT_ERRORS[name] for name in modules if name in IMPORT_ERRORS}
        result = {"api": list_api(Path(site), tops), "unimportable": unimportable}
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
