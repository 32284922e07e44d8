"""Keeping a SPARQL 1.1 Graph Store server in step with a store."""

from cascade_rdf.replication.credentials import Credentials
from cascade_rdf.replication.graph_store import ServerError
from cascade_rdf.replication.publishing import PublishReport, publish

__all__ = ["Credentials", "PublishReport", "ServerError", "publish"]
