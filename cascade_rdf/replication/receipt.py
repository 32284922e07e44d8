"""A graph of one triple on the server, which shows whether the ledger still describes it."""

import secrets

from cascade_rdf.names import OWL
from cascade_rdf.replication.graph_store import GraphStore
from cascade_rdf.replication.ledger import Entry, Ledger

RECEIPTS = "urn:cascade-rdf:published:"
_MOST_BYTES = 100_000
#: Says that the server was found without a receipt, until the ledger has taken that in.
_EMPTIED = "emptied"


class Receipt:
    """Its value is new after each batch, so an emptied or restored server has the wrong one."""

    def __init__(self, server: GraphStore, ledger: Ledger) -> None:
        self._server, self._ledger = server, ledger
        self._graph = f"{RECEIPTS}{ledger.note('id')}"

    def reconcile(self) -> None:
        """Make the ledger claim no more than is sure."""
        ledger, found = self._ledger, self._read()
        if found in (None, _EMPTIED):
            # A proxy whose server is down says 404 too, so forget nothing before a write works.
            self._write(_EMPTIED)
            if self._read() != _EMPTIED:
                raise self._server.no_graph_store()
            ledger.strike(ledger.entries())  # whatever has our names there now is someone else's
            self.renew()
        elif found not in (ledger.note("receipt"), ledger.note("next receipt")):
            ledger.enter(dict.fromkeys(ledger.entries(), Entry()))
            self.renew()
        elif found != ledger.note("receipt"):  # the last run ended within `renew`
            ledger.set_note("receipt", found)

    def renew(self) -> None:
        value = secrets.token_hex(8)
        self._ledger.set_note("next receipt", value)
        self._write(value)
        self._ledger.set_note("receipt", value)

    def _write(self, value: str) -> None:
        self._server.put(self._graph, f'<{self._graph}> <{OWL}versionInfo> "{value}" .\n'.encode())

    def _read(self) -> str | None:
        triples = self._server.get(self._graph, _MOST_BYTES)
        return " ".join(getattr(triple.object, "value", "") for triple in triples) or None
