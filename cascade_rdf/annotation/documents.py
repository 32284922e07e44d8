"""A document: the bytes that describe one clip, in release JSON or in N-Triples."""

import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any, Literal

from cascade_rdf.annotation.forms import ANNOTATION
from cascade_rdf.errors import DataError
from cascade_rdf.limits import MB, Limits

LONGEST_CLIP_ID = 200
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_BROKEN_TOKEN = re.compile(r"[\w.+\-\\]{0,6}")  # what is left of `false`, `20.5` or an escape


@dataclass(frozen=True)
class Document:
    """JSON is kept byte for byte; RDF as the clip's sorted triples, under the default base."""

    clip_id: str
    name: str  # where it came from: a path, with a line number or position if it held several
    syntax: Literal["json", "ntriples"]
    content: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class Problem:
    """Input that was not taken, and why."""

    name: str
    cause: str

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"


def first_for_each_clip(
    items: Iterable[Document | Problem], left_out: list[Problem]
) -> Iterator[Document | Problem]:
    """The input less any later document for a clip, which is noted in `left_out`."""
    first: dict[str, str] = {}
    for item in items:
        if isinstance(item, Document):
            if item.clip_id in first:
                used = first[item.clip_id]
                cause = f"is a second document for clip {item.clip_id}; {used} is used"
                left_out.append(Problem(item.name, cause))
                continue
            first[item.clip_id] = item.name
        yield item


def decode(content: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        if error.end == len(error.object) and error.reason.startswith(("unexpected", "truncated")):
            raise DataError("is cut short: it breaks off inside a character") from None
        raise DataError(f"is not UTF-8 or UTF-16 text (at byte {error.start})") from None


def as_text(file: IO[bytes], errors: str = "strict") -> io.TextIOWrapper:
    """Like `decode`, for a file that may be too large to hold. Every line end reads as LF."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors)


def parse_json(content: bytes) -> Any:
    text = decode(content)
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise DataError(_fault(error)) from error
    except UnicodeEncodeError:
        raise DataError("holds half of a surrogate pair, which is not text") from None
    except (RecursionError, ValueError):
        raise DataError("is nested too deeply, or holds an endless number") from None
    return value


def _fault(error: json.JSONDecodeError) -> str:
    text = error.doc.strip()
    if not text:
        return "is empty"
    place = f"line {error.lineno}, " * ("\n" in text) + f"column {error.colno}"
    if not text.startswith(("{", "[")):  # a model's code fence, a web page, a Git LFS pointer
        return f"is not valid JSON at {place}: it begins {text[:40].splitlines()[0]!r}"
    at_end = error.msg != "Extra data" and _BROKEN_TOKEN.fullmatch(error.doc[error.pos :].rstrip())
    if at_end or error.msg.startswith("Unterminated"):
        return f"is cut short: the JSON breaks off at {place}"
    return f"is not valid JSON at {place}: {error.msg.removesuffix(' at')}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise DataError(f"gives the key {json.dumps(key)} twice in one object")
    return data


def clip_id_in(data: Any, fallback: str | None) -> str:
    """The clip that parsed JSON is about. The editor's export names none, and takes `fallback`."""
    if not isinstance(data, dict):
        raise DataError("is not a CASCADE annotation: it is not a JSON object")
    if "video" in data or "annotation" in data:
        video = data.get("video")
        clip_id = video.get("clip_id") if isinstance(video, dict) else None
        if type(clip_id) not in (str, int) or not str(clip_id).strip():
            raise DataError("is not a CASCADE annotation: it has no video.clip_id")
        if not data.get("annotation") and (astray := ANNOTATION.keys.intersection(data)):
            raise DataError(f"has {min(astray)} beside video; it belongs inside annotation")
        return checked_clip_id(str(clip_id))
    if "ego_vehicle" not in data and len(ANNOTATION.keys.intersection(data)) < 2:
        raise DataError("is not a CASCADE annotation: it has neither video nor ego_vehicle")
    if not fallback:
        raise DataError("has no envelope, so nothing names its clip: add video.clip_id")
    return checked_clip_id(fallback)


def clip_id_from_name(name: str) -> str:
    """
    >>> clip_id_from_name("exports/c1_sil_av.json"), clip_id_from_name("a9__c1.json")
    ('c1', 'c1')
    """
    stem = PurePath(name.removesuffix(".gz")).stem
    return stem.removesuffix("_sil_av").rpartition("__")[2]


def checked_clip_id(clip_id: str) -> str:
    if len(clip_id) > LONGEST_CLIP_ID or not clip_id.isprintable():
        raise DataError(f"its clip id must be at most {LONGEST_CLIP_ID} printable characters")
    return clip_id


def check_size(size: int, limits: Limits) -> None:
    if size > limits.clip_mb * MB:
        raise DataError(
            f"is over the limit of {limits.clip_mb:g} MB a clip ({limits.flag('clip_mb')})"
        )
