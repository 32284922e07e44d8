"""A SHACL validator that compiles shapes to set-at-a-time SPARQL. It knows nothing of driving.

What it does not fully support it refuses by name, with `UnsupportedError`: the parameters that
`shapes.PARAMETERS` leaves out, paths of length zero, recursive shapes, custom components and
targets, and the SPARQL that `shapes.select` lists.

One known deviation: it validates literals as Oxigraph stores them, where `1.0` is `1` and an
`xsd:int` is an `xsd:integer`.
"""

from cascade_rdf.validation.shacl.compiler import Result, Validator
from cascade_rdf.validation.shacl.data import DataGraph, Hierarchy
from cascade_rdf.validation.shacl.graph import ShapesGraph, Term, UnsupportedError, sh

__all__ = [
    "DataGraph",
    "Hierarchy",
    "Result",
    "ShapesGraph",
    "Term",
    "UnsupportedError",
    "Validator",
    "sh",
]
