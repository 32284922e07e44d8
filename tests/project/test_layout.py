"""The layout in docs/architecture.md is the one that the code has."""

import re

from tests.support import REPOSITORY

PACKAGE = REPOSITORY / "cascade_rdf"
IMPORT = re.compile(r"^\s*from cascade_rdf\.(\w+)", re.MULTILINE)


def layers():
    """Each part of the package, with the depth of its layer in the table."""
    text = (REPOSITORY / "docs" / "architecture.md").read_text().partition("## Layout")[2]
    depth, depths = 0, {}
    for layer, parts in re.findall(r"^\|(.*?)\| (`.*?) \|", text, re.MULTILINE):
        depth += bool(layer.strip())
        depths |= dict.fromkeys(re.findall(r"`(\w+)(?:/|\.py)`", parts), depth)
    return depths


def test_every_part_is_listed_and_imports_point_down():
    depths, upward = layers(), []
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if not part.startswith("__"):
            used = IMPORT.findall(file.read_text())
            upward += [(file.name, other) for other in used if depths[other] < depths[part]]
    assert upward == []
