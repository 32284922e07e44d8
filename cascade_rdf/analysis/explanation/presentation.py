"""An explanation as text, JSON and HTML."""

import json
from abc import ABC, abstractmethod
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

from markupsafe import Markup

from cascade_rdf.drawing import report
from cascade_rdf.drawing.markup import printable, tag

#: Lines of text under their headings.
Outline = dict[str, list[str]]


class Presented(ABC):
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def outline(self) -> Outline: ...

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {printable(self.title())}>"

    def __str__(self) -> str:
        return self.text()

    def text(self) -> str:
        parts = ("\n  ".join([heading, *lines]) for heading, lines in self.outline().items())
        return "\n\n".join([printable(self.title()), *parts])

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = plain(self)
        return data

    def json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)

    def html(self) -> str:
        """One self-contained page."""
        return report.page(self.title(), *self._content())

    def _repr_html_(self) -> str:
        return report.fragment(tag("h2", self.title()), *self._content())

    def _content(self) -> list[Markup]:
        return [
            report.section(heading, *(tag("p", _indented(line), class_="lines") for line in lines))
            for heading, lines in self.outline().items()
        ]


def _indented(line: str) -> str:
    """With wider steps, as a space in proportional type is hard to see."""
    return " " * 2 * (len(line) - len(line.lstrip())) + line


def plain(value: object) -> Any:
    """Dataclasses, tuples and decimals as JSON's dicts, lists and numbers."""
    if isinstance(value, str | int | None):
        return value
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Decimal):
        return float(value)
    return [plain(member) for member in value] if isinstance(value, tuple) else value
