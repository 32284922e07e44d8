"""Where the shipped data files are: inside the package when installed, beside it in a checkout."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE if (_PACKAGE / "ontology").is_dir() else _PACKAGE.parent

ONTOLOGY = ROOT / "ontology"
RULES = ONTOLOGY / "rules"
ALIGNMENTS = ONTOLOGY / "alignments"
SHAPES = ROOT / "shapes"
EXAMPLE_CLIPS = ROOT / "examples" / "clips"
EXAMPLE_QUERIES = ROOT / "examples" / "queries"


def digest(*packages: str) -> bytes:
    """A hash of the ontology, the shapes, the top-level modules and these sub-packages."""
    folders = [ONTOLOGY, SHAPES, *(_PACKAGE / package for package in packages)]
    paths = sorted(_PACKAGE.glob("*.py")) + [p for f in folders for p in sorted(f.rglob("*.*"))]
    sources = (path.read_bytes() for path in paths if path.suffix in (".py", ".ttl", ".tsv"))
    return hashlib.sha256(b"".join(sources)).digest()
