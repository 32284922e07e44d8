"""Scores predicted annotations against ground truth, element by element."""

from cascade_rdf.scoring.comparison import Comparison, compare
from cascade_rdf.scoring.corpus import score
from cascade_rdf.scoring.differences import Difference, differences
from cascade_rdf.scoring.elements import KINDS
from cascade_rdf.scoring.scores import Scores

__all__ = ["KINDS", "Comparison", "Difference", "Scores", "compare", "differences", "score"]
