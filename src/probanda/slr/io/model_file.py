"""The model file: one JSON object of plain data, with a format version and a checksum."""

import hashlib
import json
import os
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from probanda import capacity
from probanda.arrays import Floats
from probanda.constructions import CONSTRUCTIONS
from probanda.errors import InputError
from probanda.paths import File, name_of, place_of, read_bytes
from probanda.provenance import InputFile
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.io import schema
from probanda.slr.io.migrations import MIGRATIONS
from probanda.slr.results.fitted import FORMAT_VERSION, Fitted

FORMAT = "probanda-slr-model"
_NONSENSE = ValueError, LookupError, TypeError, AttributeError, AssertionError, ArithmeticError
_AGAIN = "Restore it from a backup, or fit the model again."


def encoded(model: Fitted) -> bytes:
    if not schema.holds(model.scorer):
        raise InputError(
            f"The scorer {model.scorer_name!r} is your own code, and a model file holds only "
            "plain data. Use a built-in scorer, or fit a model to that scorer's scores."
        )
    return enveloped(schema.described(model), "The model").encode()


def enveloped(model: dict[str, Any], name: str, version: int = FORMAT_VERSION) -> str:
    body = _canonical(model)
    capacity.check(name, len(body), capacity.MODEL_BYTES, "bytes of model")
    head = {"format": FORMAT, "format_version": version, "sha256": _checksum(body)}
    return f'{json.dumps(head)[:-1]}, "model":\n{body}}}\n'


def read(file: File) -> Fitted:
    content = read_bytes(file, capacity.MODEL_BYTES)
    path = str(file) if isinstance(file, str | os.PathLike) else name_of(file)
    model, version = _unwrapped(content, path)
    try:
        with np.errstate(all="ignore"):
            for older in range(version, FORMAT_VERSION):
                model = MIGRATIONS[older](model)
            system: Fitted = schema.Model.model_validate(model).built()
            _try_out(system)
    except _NONSENSE as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise InputError(f"{path} does not hold a usable model ({cause}). {_AGAIN}") from None
    digest = hashlib.sha256(content).hexdigest()
    return replace(system, origin=InputFile(name_of(file), digest, "model", place_of(file)))


def _unwrapped(content: bytes, name: str) -> tuple[Any, int]:
    foreign = f"{name} is not a Probanda model. Make one with ⟦slr fit⟧."
    try:
        file = json.loads(content)
    except ValueError, RecursionError:
        ours = FORMAT.encode() in content[:100]
        raise InputError(f"{name} is truncated or damaged. {_AGAIN}" if ours else foreign) from None
    if not isinstance(file, dict) or file.get("format") != FORMAT:
        raise InputError(foreign)
    version = file.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(
            f"{name} has the newer model format {version}; this Probanda reads up to "
            f"{FORMAT_VERSION}. Upgrade Probanda."
        )
    whole = file.get("sha256") == _checksum(_canonical(file.get("model")))
    if type(version) is not int or version < 1 or not whole:
        raise InputError(f"{name} was edited or damaged: its checksum does not match. {_AGAIN}")
    return file.get("model"), version


def _try_out(system: Fitted) -> None:
    """Raise unless the parts of a model fit together."""
    if len(system.sizes) != len(system.calibrations) or system.sizes[0] != (1, 1):
        raise ValueError("its calibrations do not match its replicate counts")
    if system.construction not in CONSTRUCTIONS:
        raise ValueError("its construction is unknown")
    if sorted(set(system.features.sorting)) != sorted(system.features.sorting):
        raise ValueError("it sorts by a feature twice")
    item: Floats = np.zeros((1, len(system.features.names)))
    measured = system.takes == "measurements"
    if measured:
        item = system.weigher.reduced(Measurements(item, np.zeros(1, int))).values
    if held := system.background:
        row = np.tile(item[0], 1 if measured else 2)
        held.share_below(row + held.difference(row, row))
        if (held.deviations <= 0).any():
            raise ValueError("a deviation is not positive")
    scores, _ = system.weigher.weigh(ItemPairs.rowwise(item, item) if measured else item)
    for calibration in system.calibrations:
        calibration.misleading(np.append(calibration.read(scores).log10_lr, [-99, 99]))


def _canonical(model: Any) -> str:
    return json.dumps(model, sort_keys=True, separators=(",", ":"))


def _checksum(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()
