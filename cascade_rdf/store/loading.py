"""Which of the documents given to `load` are served, and the account of what became of each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.errors import DataError
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.store.writer import Write

if TYPE_CHECKING:
    from cascade_rdf.store.pipeline import Processed


@dataclass
class LoadReport:
    """`problems` is input that was refused; `notices`, input that the store keeps but set aside."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    problems: list[Problem] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)
    unknown_keys: set[str] = field(default_factory=set)
    #: The next three count the whole store, as it is afterwards.
    clips: int = 0
    clips_with_violations: int = 0
    clips_with_warnings: int = 0

    def __str__(self) -> str:
        set_aside = f"{len(self.notices)} set aside, " if self.notices else ""
        return (
            f"{self.added} added, {self.replaced} replaced, {self.unchanged} unchanged, "
            f"{set_aside}{len(self.problems)} not loaded. Clips in the store: {self.clips} "
            f"({self.clips_with_violations} with violations, "
            f"{self.clips_with_warnings} with warnings)."
        )


class Loading:
    """One run of `load`. Of several documents for one clip, the first that is accepted wins."""

    def __init__(self, write: Write, replace: bool, strict: bool) -> None:
        self.report = LoadReport()
        self._write, self._catalogue = write, write.catalogue
        self._replace, self._strict = replace, strict
        self._winners: dict[str, str] = {}

    def run(self, items: Iterable[Document | Problem]) -> None:
        while True:
            rivals: list[Document] = []
            for outcome in self._write.process(self._changed(items, rivals)):
                if isinstance(outcome, Problem):
                    self.report.problems.append(outcome)
                else:
                    self._accept(outcome)
            for rival in rivals:
                if rival.clip_id in self._winners:
                    self._shelve(rival)
            items = [rival for rival in rivals if rival.clip_id not in self._winners]
            if not items:
                return

    def _changed(
        self, items: Iterable[Document | Problem], rivals: list[Document]
    ) -> Iterator[Document | Problem]:
        """The first document for each clip, unless it is served already."""
        seen = set()
        for item in items:
            if isinstance(item, Problem):
                yield item
            elif item.clip_id in seen:
                rivals.append(item)
            else:
                seen.add(item.clip_id)
                served = self._catalogue.served(item.clip_id)
                if served and served.digest == item.digest:
                    self._winners[item.clip_id] = item.name
                    self.report.unchanged += 1
                    self._write.workers.progress(1)
                else:
                    yield item

    def _accept(self, clip: "Processed") -> None:
        document, report = clip.document, self.report
        served = self._catalogue.served(document.clip_id)
        violations = [finding for finding in clip.findings if finding.severity == "violation"]
        if served and served.reviewed and not self._replace:
            is_earlier_version = self._catalogue.has(document)
            listed = report.notices if is_earlier_version else report.problems
            listed.append(_protected(document, "reviewed"))
        elif served and _demotes(served.generated_by, clip.generated_by) and not self._replace:
            report.problems.append(_protected(document, "human-made"))
        elif self._strict and violations:
            more = f" (and {len(violations) - 1} more)" if violations[1:] else ""
            cause = f"refused by --strict: {violations[0].rule}: {violations[0].message}{more}"
            report.problems.append(Problem(document.name, cause))
        else:
            self._write.put(clip)
            self._winners[document.clip_id] = document.name
            report.unknown_keys |= clip.unknown_keys
            report.replaced += bool(served)
            report.added += not served

    def _shelve(self, rival: Document) -> None:
        try:
            annotation = Clip.read(rival, limits=self._write.limits).annotation
        except DataError as error:
            self.report.problems.append(Problem(rival.name, str(error)))
            return
        self._catalogue.keep(rival, annotation.generated_by)
        winner = self._winners[rival.clip_id]
        cause = f"is a second document for clip {rival.clip_id}; it is kept, and {winner} is served"
        self.report.notices.append(Problem(rival.name, cause))


def _demotes(old: str, new: str) -> bool:
    """Whether a person's work would give way to other provenance, however `human` is typed."""
    return old.strip().lower() == "human" != new.strip().lower()


def _protected(document: Document, kind: str) -> Problem:
    cause = f"clip {document.clip_id} keeps its {kind} annotation; --replace overrides this"
    return Problem(document.name, cause)
