"""Where the shipped data files are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE if (_PACKAGE / "ontology").is_dir() else _PACKAGE.parent

ONTOLOGY = ROOT / "ontology"
RULES = ONTOLOGY / "rules"
ALIGNMENTS = ONTOLOGY / "alignments"
SHAPES = ROOT / "shapes"
EXAMPLE_CLIPS = ROOT / "examples" / "clips"
EXAMPLE_QUERIES = ROOT / "examples" / "queries"
