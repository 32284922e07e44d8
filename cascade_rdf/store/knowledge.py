"""What a store remembers about how to treat every clip, and the fingerprint of all of that."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path

from cascade_rdf import resources
from cascade_rdf.annotation.rdf_files import read_rdf_file
from cascade_rdf.errors import DataError, NotFoundError, UsageError
from cascade_rdf.limits import Limits
from cascade_rdf.names import DEFAULT_BASE
from cascade_rdf.shards import Recipe

Files = str | PathLike[str] | Iterable[str | PathLike[str]]
#: The packages whose code decides what a document becomes.
_STAGES = ("annotation", "mapping", "validation", "reasoning")


@dataclass(frozen=True)
class Knowledge:
    """Files are held as Turtle under their path, so that giving one again updates it."""

    base: str = DEFAULT_BASE
    profile: str = "stage1"
    ignore: list[str] = field(default_factory=list)
    shapes: dict[str, str] = field(default_factory=dict)
    rules: dict[str, str] = field(default_factory=dict)
    axioms: dict[str, str] = field(default_factory=dict)

    def recipe(self, limits: Limits) -> Recipe:
        shapes, rules, axioms = (tuple(f.values()) for f in (self.shapes, self.rules, self.axioms))
        return Recipe(self.base, self.profile, shapes, tuple(self.ignore), rules, axioms, limits)

    def extended(
        self, profile: str | None, ignore: Iterable[str], shapes: Files, rules: Files, axioms: Files
    ) -> "Knowledge":
        return replace(
            self,
            profile=profile or self.profile,
            ignore=sorted({*self.ignore, *([ignore] if isinstance(ignore, str) else ignore)}),
            shapes=self.shapes | _read(shapes),
            rules=self.rules | _read(rules),
            axioms=self.axioms | _read(axioms),
        )

    def without(self, name: str) -> "Knowledge":
        """Less one waiver, or the file with this path or file name."""

        def kept(files: dict[str, str]) -> dict[str, str]:
            meant = str(Path(name).resolve())
            gone = [meant] if meant in files else [p for p in files if Path(p).name == name]
            return {path: text for path, text in files.items() if path not in gone}

        rest = replace(
            self,
            ignore=[rule for rule in self.ignore if rule != name],
            shapes=kept(self.shapes),
            rules=kept(self.rules),
            axioms=kept(self.axioms),
        )
        if rest == self:
            raise NotFoundError(f"the store remembers no file or waiver called {name}")
        return rest

    def fingerprint(self) -> str:
        """An index with another fingerprint has to be built again."""
        return hashlib.sha256(_shipped() + json.dumps(asdict(self)).encode()).hexdigest()[:12]


def _read(files: Files) -> dict[str, str]:
    paths = [Path(files)] if isinstance(files, str | PathLike) else map(Path, files)
    try:
        return {str(path.resolve()): read_rdf_file(path) for path in paths}
    except (DataError, OSError) as error:
        raise UsageError(str(error)) from None


@cache
def _shipped() -> bytes:
    return resources.digest(*_STAGES)
