"""An uploaded procedure. Its inputs are looked for among the uploads, and never on the disk."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any

from probanda.errors import InputError
from probanda.jobs import Replay
from probanda.paths import InMemory
from probanda.procedure import Procedure


@dataclass(frozen=True)
class _Uploaded(Procedure):
    files: tuple[InMemory, ...] = ()

    def located(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.located(each) for each in value]
        if not isinstance(value, str):
            return value
        # Windows paths take both kinds of slash.
        whole = PureWindowsPath(value).name
        name, _, sheet = whole.partition("#")
        same = (each for each in self.files if _digest(each) == self.hashes.get(value))
        named = (each for each in self.files if each.file_name in (whole, name))
        if (file := next(same, None) or next(named, None)) is None:
            raise InputError(f"The procedure needs the file {name}. Add it to ⟦inputs⟧.")
        own_sheet = sheet if file.file_name != whole else ""
        return replace(file, sheet=own_sheet or None, beside=self.files)

    def digest(self, place: str) -> str:
        return _digest(self.located(place))


def _digest(file: InMemory) -> str:
    return hashlib.sha256(file.content).hexdigest()


def replay_of(procedure: InMemory, files: list[InMemory]) -> Replay:
    replay = Replay.of(_Uploaded(**vars(Procedure.read(procedure)), files=tuple(files)))
    if replay.job.name == "study simulate":
        raise InputError(f"{procedure.name} only writes simulated data, and gives no report.")
    return replay
