"""Choose clips worth annotating, from their embeddings and a few labels, as the paper does."""

from cascade_rdf.selection.candidates import Candidate, Selection, select_candidates
from cascade_rdf.selection.classifier import Quality

__all__ = ["Candidate", "Quality", "Selection", "select_candidates"]
