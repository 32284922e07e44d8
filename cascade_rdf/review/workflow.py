"""The paper's process: an annotator submits, the shapes check, someone else passes or fails it.

Documents are read and checked in the pool, outside the store's lock. So each step checks the
state twice: first to refuse early, then under the lock, where the answer counts.
"""

from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, NamedTuple

from cascade_rdf.annotation.documents import Document
from cascade_rdf.annotation.sources import Upload
from cascade_rdf.errors import DataError, StorageError, StoreBusyError
from cascade_rdf.querying.pool import Pool
from cascade_rdf.review import gate
from cascade_rdf.review.errors import ConflictError, InvalidError, NotAllowedError
from cascade_rdf.review.media_types import MEDIA_TYPES
from cascade_rdf.review.submissions import Submission, Submissions
from cascade_rdf.review.tokens import ANNOTATOR, REVIEWER, Person
from cascade_rdf.shards import Recipe
from cascade_rdf.store.versions import current_version, version_document, versions

if TYPE_CHECKING:
    from cascade_rdf.store.store import Store


class Receipt(NamedTuple):
    submission: Submission
    duplicate: bool


class Workflow:
    """When a call returns, what it did is on disk. Threads can share a workflow."""

    def __init__(self, store: "Store", pool: Pool) -> None:
        self.submissions = Submissions(store.catalogue)
        self._store, self._catalogue, self._pool = store, store.catalogue, pool

    def submit(
        self,
        person: Person,
        upload: Upload,
        stage: int = 1,
        against: int | None = None,
        again: bool = False,
    ) -> Receipt:
        """`against` is the version that the work began from; `again` reopens reviewed work."""
        person.require(ANNOTATOR)
        recipe = self._store.recipe
        document, fingerprint = self._pool.run(gate.read_one, upload, recipe)
        clip_id = document.clip_id
        if twin := self._twin(clip_id, stage, fingerprint, again):
            return Receipt(twin, duplicate=True)
        version, published = self._published(clip_id)
        if stage == 2 and not published:
            raise ConflictError(f"Stage 2 needs a published Stage 1, and clip {clip_id} has none")
        if against not in (None, version):
            raise _replaced(clip_id, against, version)
        try:
            draft = self._pool.run(gate.admit, document, stage, published, recipe)
        except InvalidError as error:
            self._note_refusal(person, clip_id, stage, error)
            raise
        with self._store.writer.transaction():
            if twin := self._twin(clip_id, stage, fingerprint, again):
                return Receipt(twin, duplicate=True)
            added = self.submissions.add(draft, fingerprint, person.name, stage, version)
            return Receipt(self.submissions.get(added), duplicate=False)

    def review(self, person: Person, submission_id: int, body: bytes) -> Submission:
        """Decide by the JSON in `body`. A pass publishes the clip, with its derived facts."""
        person.require(REVIEWER)
        submission = self.submissions.get(submission_id)
        if submission.annotator == person.name:
            raise NotAllowedError("nobody reviews their own work")
        review = self._pool.run(gate.read_review, body)
        self._check_open(submission_id, review)
        recipe = self._store.recipe
        corrected = self._correction(submission, review, recipe)
        draft = self._final_draft(submission, review, corrected, recipe)
        correction = draft if corrected else None
        if draft is None or review.decision == "fail":
            with self._store.writer.transaction():
                self._check_open(submission_id, review)
                self.submissions.decide(submission_id, person.name, review, correction, None)
            return self.submissions.get(submission_id)
        clip = self._pool.run(gate.prepare, draft.document, recipe)
        with self._store.writer.write() as write:
            self._check_open(submission_id, review)
            if write.knowledge.recipe(recipe.limits) != recipe:
                raise StoreBusyError("the store's shapes or rules have just changed; try again")
            version = len(versions(self._catalogue, submission.clip_id)) + 1
            self.submissions.decide(submission_id, person.name, review, correction, version)
            write.put(clip, reviewed=True)
        return self.submissions.get(submission_id)

    def describe(self, submission_id: int) -> bytes:
        """All that a reviewer needs, as JSON."""
        submission = self.submissions.get(submission_id)
        document = self.submissions.document(submission_id)
        known = asdict(submission) | {
            "findings": self.submissions.findings(submission_id),
            "history": self.submissions.history(submission.clip_id),
            "media_type": MEDIA_TYPES[document.syntax],
        }
        correction = (
            self.submissions.document(submission_id, True) if submission.corrected else None
        )
        published = self._catalogue.document(submission.clip_id)
        limits = self._store.limits
        return self._pool.run(gate.describe, known, document, correction, published, limits)

    def _published(self, clip_id: str) -> tuple[int | None, gate.Published | None]:
        if not (current := current_version(self._catalogue, clip_id)):
            return None, None
        document = version_document(self._catalogue, clip_id, current.version)
        return current.version, gate.Published(document, current.stage)

    def _twin(self, clip_id: str, stage: int, fingerprint: str, again: bool) -> Submission | None:
        """The submission that stands for this document already."""
        twin = self.submissions.twin(clip_id, stage, fingerprint)
        if twin is None or (twin.state == "pending" and not twin.outdated):
            return twin
        served = self._catalogue.served(clip_id)
        is_undone = twin.state == "passed" and not (served and served.reviewed)
        return None if again or is_undone else twin

    def _note_refusal(self, person: Person, clip_id: str, stage: int, error: InvalidError) -> None:
        findings = error.report["files"][0]["findings"]
        rules = {f["rule"] for f in findings if f["severity"] == "violation" and not f["inherited"]}
        # The annotator needs the report more than the lead needs the tally.
        with suppress(StoreBusyError, StorageError), self._store.writer.transaction():
            self.submissions.note_refusal(person.name, clip_id, stage, rules)

    def _check_open(self, submission_id: int, review: gate.Review) -> None:
        one = self.submissions.get(submission_id)
        if one.state != "pending":
            raise ConflictError(f"submission {one.id} was already {one.state} by {one.reviewer}")
        if one.outdated and review.decision == "pass":
            raise _replaced(one.clip_id, one.against, self._published(one.clip_id)[0])

    def _correction(
        self, submission: Submission, review: gate.Review, recipe: Recipe
    ) -> Document | None:
        """The reviewer's document, unless it is the annotator's own sent back."""
        if not review.correction:
            return None
        upload = replace(review.correction, clip_id=submission.clip_id)
        document, fingerprint = self._pool.run(gate.read_one, upload, recipe)
        if document.clip_id != submission.clip_id:
            raise DataError(
                f"the correction is of clip {document.clip_id}, not of {submission.clip_id}"
            )
        return None if fingerprint == self.submissions.fingerprint(submission.id) else document

    def _final_draft(
        self,
        submission: Submission,
        review: gate.Review,
        corrected: Document | None,
        recipe: Recipe,
    ) -> gate.Draft | None:
        """The correction, or else what a pass would publish, checked by the shapes of today."""
        if not corrected and review.decision == "fail":
            return None
        document = corrected or self.submissions.document(submission.id)
        _, published = self._published(submission.clip_id)
        try:
            return self._pool.run(gate.admit, document, submission.stage, published, recipe)
        except InvalidError:
            self._check_open(submission.id, review)  # a rival may have changed what it inherits
            raise


def _replaced(clip_id: str, against: int | None, current: int | None) -> ConflictError:
    was, now = (f"version {number}" if number else "no version" for number in (against, current))
    return ConflictError(
        f"the work was made against {was} of clip {clip_id}, and now {now} is published; "
        "it needs rework from there"
    )
