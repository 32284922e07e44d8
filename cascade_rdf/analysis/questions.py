"""The example questions, each a SPARQL file that opens with its title and explanation."""

from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

from cascade_rdf import resources


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    explanation: str
    #: The whole file: a SELECT query that declares its own prefixes.
    text: str


@cache
def questions() -> tuple[Question, ...]:
    """Every question, simplest first.

    >>> questions()[0].name, questions()[0].title
    ('clips', 'Which clips are there?')
    """
    return tuple(map(_read, sorted(resources.EXAMPLE_QUERIES.glob("*.rq"))))


def _read(path: Path) -> Question:
    text = path.read_text(encoding="utf-8")
    comments = takewhile(lambda line: line.startswith("#"), text.splitlines())
    title, *explanation = (line.removeprefix("#").strip() for line in comments)
    _position, name = path.stem.split("-", 1)
    return Question(name, title, " ".join(explanation).strip(), text)
