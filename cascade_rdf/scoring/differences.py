"""What changed between two annotations of a clip, whatever their ids and order."""

from collections.abc import Iterator
from dataclasses import dataclass

from cascade_rdf.annotation.forms import TYPE
from cascade_rdf.annotation.model import Annotation, Value
from cascade_rdf.scoring.elements import CAUSAL_KINDS, Element, Link
from cascade_rdf.scoring.scenes import Scene, attributes, facets_of
from cascade_rdf.scoring.verdicts import REVERSED, WRONG_CAUSE, Judge, Verdict
from cascade_rdf.scoring.wording import describe, label, name, type_words, value_words

_TIMES = ("startSeconds", "endSeconds")
_FREE_TEXT = ("Description", "comment", "nickname")
_IOU = 0.5


@dataclass(frozen=True)
class Difference:
    """One change. Pointers lead to the record in each side's JSON; RDF has none."""

    change: str  # added, removed, or changed type, time, cause, attribute or text
    kind: str  # as in scores; or clip, ego, signal_head, addressee, link_to, audience or env_id
    sentence: str
    before: str | None
    after: str | None
    before_pointer: str | None
    after_pointer: str | None


def differences(before: Annotation, after: Annotation) -> list[Difference]:
    """Every change of content, by the matching that scores use: stubs and free text too."""
    verdicts = Judge(Scene(before, "everything"), Scene(after, "everything")).verdicts(_IOU)
    found = []
    for verdict in verdicts:
        sides = verdict.truth, verdict.prediction
        pointers = [side.record.pointer if side else None for side in sides]
        found += [
            Difference(change, verdict.kind, sentence, old, new, pointers[0], pointers[1])
            for change, sentence, old, new in _changes(verdict)
        ]
    return sorted(found, key=_place)


def _changes(verdict: Verdict) -> Iterator[tuple[str, str, str | None, str | None]]:
    old, new = verdict.truth, verdict.prediction
    if not (old and new):
        if old:
            yield "removed", f"Removed: {describe(old)}.", describe(old), None
        if new:
            yield "added", f"Added: {describe(new)}.", None, describe(new)
        return

    def changed(change: str, what: str, was: str, now: str) -> tuple[str, str, str, str]:
        return f"changed {change}", f"{_subject(old)}: {what} was {was}, is now {now}.", was, now

    if verdict.outcome == REVERSED:
        yield "changed cause", f"Reversed: {describe(old)}.", describe(old), describe(new)
    elif verdict.outcome == WRONG_CAUSE and isinstance(old, Link) and isinstance(new, Link):
        change = "cause" if old.kind in CAUSAL_KINDS else "attribute"
        was, now = name(old.target), name(new.target)
        yield f"changed {change}", f"{_subject(old)}: now {now} instead.", was, now
    if isinstance(old, Link) and not old.is_timed:
        return
    if old.type != new.type:
        yield changed("type", "the type", type_words(old.type), type_words(new.type))
    was_said, now_said = attributes(old.record), attributes(new.record)
    if any(was_said.get(bound) != now_said.get(bound) for bound in _TIMES):
        yield changed("time", "the time", _time(was_said), _time(now_said))
    told = {TYPE, *_TIMES, *facets_of(old.record), *facets_of(new.record)}
    for key in sorted((was_said.keys() | now_said.keys()) - told):
        if was_said.get(key) != now_said.get(key):
            is_text = key.endswith(_FREE_TEXT)
            was, now = (value_words(said.get(key, [])) for said in (was_said, now_said))
            shown = (
                f'"{words}"' if is_text and words else words or "unset" for words in (was, now)
            )
            change, sentence, *_ = changed("text" if is_text else "attribute", label(key), *shown)
            yield change, sentence, was or None, now or None


def _subject(element: Element) -> str:
    words = describe(element)
    return words[0].upper() + words[1:]


def _time(said: dict[str, list[Value]]) -> str:
    return " to ".join(value_words(said.get(bound, ["?"])) for bound in _TIMES) + " s"


def _place(difference: Difference) -> list[str]:
    """In the order of the documents' pointers."""
    pointer = difference.before_pointer or difference.after_pointer or ""
    return [step.zfill(9) if step.isdigit() else step for step in pointer.split("/")]
