"""A pretrained model by name or folder, with the facts that running it needs."""

import json
import os
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zorse import progress, runtime
from zorse.encoders import hub
from zorse.encoders.catalogue import RECORDS
from zorse.errors import ZorseError
from zorse.fingerprints import checksum, digest, stamp
from zorse.runtime.cache import entry

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

EXPORTS = 2  # raise it when facts or graphs change, so that no cache serves the old ones


@dataclass(frozen=True, eq=False)
class Model:
    name: str  # on the Hub, or a folder's absolute path
    facts: dict[str, Any]
    tokenizer_file: Path

    @property
    def kind(self) -> str:
        """`image` (CLIP, SigLIP), `backbone` (timm, DINOv2), `sentence` or `entailment`."""
        return str(self.facts["kind"])

    @property
    def revision(self) -> str:
        """The Hub's commit, or a checksum of a folder's files."""
        return str(self.facts["revision"])

    @property
    def pinned(self) -> str:
        """A name that resolves to just this model."""
        return pinned(self.name, self.revision)

    def blueprint(
        self,
        part: str,
        exact: bool,
        samples: "Callable[[], Sequence[runtime.Row]]",
        padding: runtime.Padding | None = None,
    ) -> runtime.Blueprint:
        """How to make the network that `graphs.parts` calls `part`."""

        def build(for_cpu: bool) -> Any:
            from zorse.encoders.graphs import parts

            local = Path(self.name).is_absolute()
            folder = Path(self.name) if local else hub.download(self.name, self.revision)
            return parts.build(part, folder, self.facts, exact, for_cpu)

        title, key = f"{Path(self.name).name} ({part})", (EXPORTS, self.revision, part, exact)
        ranges = Path(__file__).with_name("ranges") / f"{part}-{self.revision[:8]}.npz"
        return runtime.Blueprint(title, digest(*key), build, samples, exact, padding, ranges)


def pinned(name: str, revision: str) -> str:
    return name if Path(name).is_absolute() else f"{name}@{revision}"


def resolve(name: str | os.PathLike[str]) -> Model:
    """A local folder, `owner/name` on the Hub, or `owner/name@revision`."""
    if not isinstance(name, str | os.PathLike):
        raise ZorseError(f"A model is a Hub name or a folder, not {name!r}.")
    if Path(name).expanduser().is_dir():
        folder = Path(name).expanduser().resolve()
        return _model(str(folder), digest([stamp(f) for f in _own_files(folder)]))
    name, _, revision = str(name).partition("@")
    return _model(name, revision or (RECORDS[name].revision if name in RECORDS else None))


def _own_files(folder: Path) -> list[Path]:
    files = [*folder.glob("*"), *folder.glob("[0-9]_*/*")]
    return sorted(f for f in files if f.suffix in (".json", ".safetensors", ".txt", ".model"))


@cache
def _model(name: str, version: str | None) -> Model:
    key = digest(EXPORTS, name, version)
    kept = entry("models", key, partial(_inspect, name, version))
    return Model(name, json.loads((kept / "facts.json").read_bytes()), kept / "tokenizer.json")


def _inspect(name: str, version: str | None, kept: Path) -> None:
    if Path(name).is_absolute() and Path(name).is_dir():
        folder = Path(name)
        revision = digest([checksum(file) for file in _own_files(folder)])
    else:
        folder = hub.download(name, version)
        revision = folder.name

    with progress.task(f"Reading {name}"):
        from zorse.encoders.graphs.facts import describe

        facts = describe(name, folder, kept / "tokenizer.json") | {"revision": revision}
    if name in RECORDS:
        facts["prefix"] = RECORDS[name].prefix
    (kept / "facts.json").write_text(json.dumps(facts))
