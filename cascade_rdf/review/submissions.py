"""The catalogue's record of submissions. Changes belong inside the writer's transaction."""

import csv
import io
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

from cascade_rdf.annotation.documents import Document
from cascade_rdf.errors import NotFoundError
from cascade_rdf.review.tokens import Tokens
from cascade_rdf.store.catalogue import Catalogue, now

if TYPE_CHECKING:
    from cascade_rdf.review.gate import Draft, Review

State = Literal["pending", "passed", "failed"]
_COMPUTED = {
    "outdated": "state = 'pending' AND against IS NOT (SELECT max(version) FROM publications "
    "JOIN clips USING (clip_id) WHERE clip_id = s.clip_id AND clips.document_id NOTNULL)",
    "newer": "(SELECT max(id) FROM submissions "
    "WHERE clip_id = s.clip_id AND +annotator = s.annotator AND stage = s.stage AND id > s.id)",
}


@dataclass(frozen=True)
class Submission:
    """One round of one annotator's work on one stage of a clip."""

    id: int
    clip_id: str
    stage: int
    round: int
    state: State
    annotator: str
    submitted_at: str
    reviewer: str | None
    reviewed_at: str | None
    comment: str | None
    #: Whether the reviewer gave a corrected document.
    corrected: bool
    #: The version of the clip that was published when it was sent, and the one that it became.
    against: int | None
    version: int | None
    #: Pending, but it cannot pass: the published version is no longer the one in `against`.
    outdated: bool
    #: The annotator's latest submission of this clip and stage, if that is another.
    newer: int | None
    #: The rules in its findings, and those for which the attempts before it were refused.
    rules_broken: list[str]


@dataclass(frozen=True)
class Filter:
    state: State | None = None
    clip_id: str | None = None
    stage: int | None = None
    annotator: str | None = None
    reviewer: str | None = None


_COLUMNS = [field.name for field in fields(Submission)]
_SELECT = f"SELECT {', '.join(_COMPUTED.get(name, name) for name in _COLUMNS)} FROM submissions s"


class Submissions:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    # Reading

    def get(self, submission_id: int) -> Submission:
        if found := self._select("id = ?", submission_id):
            return found[0]
        raise NotFoundError(f"there is no submission {submission_id}")

    def find(self, wanted: Filter, after: int = 0, limit: int | None = None) -> list[Submission]:
        """Oldest first, starting after the id `after`."""
        condition, values = self._condition(wanted)
        query = f"{condition} AND id > ? ORDER BY id LIMIT ?"
        return self._select(query, *values, after, limit or -1)

    def count(self, wanted: Filter) -> int:
        condition, values = self._condition(wanted)
        query = f"SELECT count(*) FROM submissions WHERE {condition}"
        return int(self._catalogue.value(query, *values))

    def clips_in_progress(self) -> list[str]:
        """The clips whose latest submission awaits review or rework."""
        rows = self._catalogue.db.execute(
            "SELECT clip_id FROM submissions WHERE state != 'passed' "
            "AND id IN (SELECT max(id) FROM submissions GROUP BY clip_id)"
        )
        return [clip_id for (clip_id,) in rows]

    def fingerprint(self, submission_id: int) -> str:
        query = "SELECT fingerprint FROM submissions WHERE id = ?"
        return str(self._catalogue.value(query, submission_id))

    def twin(self, clip_id: str, stage: int, fingerprint: str) -> Submission | None:
        """The latest submission of the same document."""
        condition = "clip_id = ? AND stage = ? AND fingerprint = ? ORDER BY id DESC LIMIT 1"
        return next(iter(self._select(condition, clip_id, stage, fingerprint)), None)

    def document(self, submission_id: int, corrected: bool = False) -> Document:
        """The annotator's document as it was sent, or the reviewer's correction."""
        clip_id = self.get(submission_id).clip_id
        row = self._catalogue.db.execute(
            "SELECT name, syntax, content FROM drafts WHERE submission_id = ? AND corrected = ?",
            (submission_id, corrected),
        ).fetchone()
        if not row:
            raise NotFoundError(f"submission {submission_id} was not corrected")
        return Document(clip_id, *row)

    def findings(self, submission_id: int) -> list[dict[str, Any]]:
        query = "SELECT findings FROM drafts WHERE submission_id = ? AND NOT corrected"
        return list(json.loads(self._catalogue.value(query, submission_id)))

    def history(self, clip_id: str) -> list[dict[str, Any]]:
        """Every submission and review of a clip, in order of time."""
        events = []
        for one in self.find(Filter(clip_id=clip_id)):
            about = {"submission": one.id, "stage": one.stage, "round": one.round}
            sent = {"by": one.annotator, "at": one.submitted_at, "comment": None}
            events.append({"event": "submitted", **about, **sent})
            if one.reviewer:
                decided = {"by": one.reviewer, "at": one.reviewed_at, "comment": one.comment}
                events.append({"event": one.state, **about, **decided})
        return sorted(events, key=lambda event: str(event["at"]))

    def _condition(self, wanted: Filter) -> tuple[str, list[Any]]:
        given = {name: value for name, value in asdict(wanted).items() if value is not None}
        for person in given.keys() & {"annotator", "reviewer"}:
            given[person] = Tokens(self._catalogue).spelling(given[person])
        return " AND ".join(f"{name} = ?" for name in given) or "1", list(given.values())

    def _select(self, condition: str, *values: Any) -> list[Submission]:
        found = []
        for row in self._catalogue.db.execute(f"{_SELECT} WHERE {condition}", values):
            said = dict(zip(_COLUMNS, row, strict=True))
            said |= {flag: bool(said[flag]) for flag in ("corrected", "outdated")}
            found.append(Submission(**said | {"rules_broken": json.loads(said["rules_broken"])}))
        return found

    # Writing

    def add(
        self, draft: "Draft", fingerprint: str, annotator: str, stage: int, against: int | None
    ) -> int:
        db, work = self._catalogue.db, (annotator, draft.document.clip_id, stage)
        same_work = "+annotator = ? AND clip_id = ? AND stage = ?"
        failed_rounds = self._catalogue.value(
            f"SELECT iif(state = 'failed', round, 0) FROM submissions WHERE {same_work} "
            "AND state != 'pending' ORDER BY id DESC LIMIT 1",
            *work,
        )
        refused = db.execute(f"SELECT rule FROM refusals WHERE {same_work}", work)
        rules = {rule for (rule,) in refused} | {finding["rule"] for finding in draft.findings}
        db.execute(f"DELETE FROM refusals WHERE {same_work}", work)
        added = db.execute(
            "INSERT INTO submissions (annotator, clip_id, stage, round, submitted_at, fingerprint, "
            "against, rules_broken) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *work,
                (failed_rounds or 0) + 1,
                now(),
                fingerprint,
                against,
                json.dumps(sorted(rules)),
            ),
        )
        assert added.lastrowid
        self._keep(added.lastrowid, draft, corrected=False)
        return added.lastrowid

    def note_refusal(self, annotator: str, clip_id: str, stage: int, rules: Iterable[str]) -> None:
        rows = ((annotator, clip_id, stage, rule) for rule in rules)
        self._catalogue.db.executemany("INSERT OR IGNORE INTO refusals VALUES (?, ?, ?, ?)", rows)

    def decide(
        self,
        submission_id: int,
        reviewer: str,
        review: "Review",
        correction: "Draft | None",
        version: int | None,
    ) -> None:
        """A pass names the version that it publishes."""
        state = "passed" if version else "failed"
        decided = state, reviewer, now(), review.comment or None, bool(correction), version
        self._catalogue.db.execute(
            "UPDATE submissions SET (state, reviewer, reviewed_at, comment, corrected, version) "
            "= (?, ?, ?, ?, ?, ?) WHERE id = ?",
            (*decided, submission_id),
        )
        if correction:
            self._keep(submission_id, correction, corrected=True)

    def _keep(self, submission_id: int, draft: "Draft", corrected: bool) -> None:
        document = draft.document
        about = document.name, document.syntax, json.dumps(draft.findings)
        self._catalogue.db.execute(
            "INSERT INTO drafts VALUES (?, ?, ?, ?, ?, ?)",
            (submission_id, corrected, *about, document.content),
        )


def as_csv(submissions: Iterable[Submission]) -> bytes:
    """A table that is safe to open in a spreadsheet."""
    from cascade_rdf.querying.display import for_spreadsheets

    table = io.StringIO(newline="")
    writer = csv.DictWriter(table, _COLUMNS)
    writer.writeheader()
    writer.writerows(vars(s) | {"rules_broken": " ".join(s.rules_broken)} for s in submissions)
    return for_spreadsheets(table.getvalue().encode())
