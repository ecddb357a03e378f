"""Finding the scorers and models that a package's modules offer, so that none is listed twice."""

import pkgutil
from importlib import import_module
from typing import Any


def offered(package: str, attribute: str) -> list[Any]:
    """The entries of ``attribute``, from each module of the package that has it."""
    names = sorted(each.name for each in pkgutil.iter_modules(import_module(package).__path__))
    modules = [import_module(f"{package}.{name}") for name in names]
    return [entry for module in modules for entry in getattr(module, attribute, ())]
