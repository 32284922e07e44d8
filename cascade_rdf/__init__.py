"""CASCADE driving annotations as a knowledge graph.

Each name is imported when it is first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cascade_rdf.resources import ROOT

if TYPE_CHECKING:
    from cascade_rdf.analysis.explanation import Explanation as Explanation
    from cascade_rdf.analysis.explanation import explain as explain
    from cascade_rdf.analysis.questions import questions as questions
    from cascade_rdf.analysis.statistics import Statistics as Statistics
    from cascade_rdf.analysis.statistics import statistics as statistics
    from cascade_rdf.annotation.model import Annotation as Annotation
    from cascade_rdf.annotation.model import Record as Record
    from cascade_rdf.annotation.writer import to_json as to_json
    from cascade_rdf.api import convert as convert
    from cascade_rdf.api import read as read
    from cascade_rdf.api import read_all as read_all
    from cascade_rdf.api import to_graph as to_graph
    from cascade_rdf.cluster import Cluster as Cluster
    from cascade_rdf.drawing.timeline import timeline as timeline
    from cascade_rdf.errors import CascadeError as CascadeError
    from cascade_rdf.errors import DataError as DataError
    from cascade_rdf.errors import UsageError as UsageError
    from cascade_rdf.integration.openlabel import to_openlabel as to_openlabel
    from cascade_rdf.limits import Limits as Limits
    from cascade_rdf.querying.errors import QueryError as QueryError
    from cascade_rdf.querying.results import Result as Result
    from cascade_rdf.reasoning.consistency import check_consistency as check_consistency
    from cascade_rdf.replication import publish as publish
    from cascade_rdf.review.client import ReviewClient as ReviewClient
    from cascade_rdf.scoring import Scores as Scores
    from cascade_rdf.scoring import compare as compare
    from cascade_rdf.scoring import score as score
    from cascade_rdf.scoring.differences import differences as differences
    from cascade_rdf.selection import select_candidates as select_candidates
    from cascade_rdf.store.export import export as export
    from cascade_rdf.store.loading import LoadReport as LoadReport
    from cascade_rdf.store.store import Store as Store
    from cascade_rdf.synthesis import generate as generate
    from cascade_rdf.validation import Finding as Finding
    from cascade_rdf.validation import Report as Report
    from cascade_rdf.validation import validate as validate

_HOMES = {
    "Explanation": "analysis.explanation",
    "explain": "analysis.explanation",
    "questions": "analysis.questions",
    "Statistics": "analysis.statistics",
    "statistics": "analysis.statistics",
    "Annotation": "annotation.model",
    "Record": "annotation.model",
    "to_json": "annotation.writer",
    "convert": "api",
    "read": "api",
    "read_all": "api",
    "to_graph": "api",
    "Cluster": "cluster",
    "timeline": "drawing.timeline",
    "CascadeError": "errors",
    "DataError": "errors",
    "UsageError": "errors",
    "to_openlabel": "integration.openlabel",
    "Limits": "limits",
    "QueryError": "querying.errors",
    "Result": "querying.results",
    "check_consistency": "reasoning.consistency",
    "publish": "replication",
    "ReviewClient": "review.client",
    "Scores": "scoring",
    "compare": "scoring",
    "differences": "scoring.differences",
    "score": "scoring",
    "select_candidates": "selection",
    "export": "store.export",
    "LoadReport": "store.loading",
    "Store": "store.store",
    "generate": "synthesis",
    "Finding": "validation",
    "Report": "validation",
    "validate": "validation",
}
__all__ = list(_HOMES)

# In a checkout, service/ stands beside this package rather than inside it.
if str(ROOT) not in __path__:
    __path__.append(str(ROOT))

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
