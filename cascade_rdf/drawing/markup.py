"""SVG and HTML in which text stays text, and the stylesheet that they share."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markupsafe import Markup, escape

STYLESHEET = Path(__file__).with_name("drawing.css")
FONT_PX = 12

# What XML forbids, what commands a terminal, and what reorders the text around it.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    r"""The text on one line, with a replacement character for each control character.

    >>> printable("two\nlines\x1b[2J")
    'two lines�[2J'
    """
    return _UNSAFE.sub("\ufffd", " ".join(text.split()))


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """An element. Attributes, and children that are not markup, are escaped; None is left out.

    >>> print(tag("text", "a < b", class_="label", data_key=None, x=1.25))
    <text class="label" x="1.25">a &lt; b</text>
    """
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    content = "".join(
        child.__html__() if hasattr(child, "__html__") else _escaped(child)
        for child in children
        if child is not None
    )
    return Markup(f"<{name}{written}>{content}</{name}>")


def _escaped(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return escape(_UNSAFE.sub(lambda bad: " " if bad[0] in "\t\n\r" else "\ufffd", str(value)))


@cache
def style() -> Markup:
    """The stylesheet as an element, for files that must stand alone."""
    return tag("style", Markup(STYLESHEET.read_text(encoding="utf-8")))


@dataclass(frozen=True, repr=False)
class Drawing:
    """A picture. It shows itself in a notebook, and goes into a Jinja template as it is."""

    title: str
    width: float
    height: float
    content: Markup
    attributes: dict[str, object]

    def svg(self) -> str:
        """A stand-alone SVG document, with its styles."""
        return f"{self._element(style())}\n"

    def __html__(self) -> Markup:
        """The bare element, for a page that has the stylesheet. It holds no inline style."""
        return self._element(None)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.title}>"

    def _element(self, styles: Markup | None) -> Markup:
        width, height = round(self.width), round(self.height)
        return tag(
            "svg",
            styles,
            tag("rect", class_="paper", width=width, height=height, rx=8),
            self.content,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {width} {height}",
            width=width,
            height=height,
            role="group",
            aria_label=self.title,
            **self.attributes,
        )


def text_width(text: str) -> float:
    """About how wide the text is drawn, in pixels. It errs on the wide side."""
    return sum(map(_character_width, text))


def fitted(text: str, room: float) -> str:
    """As much of the text as fits in so many pixels; nothing if that is under two letters.

    >>> fitted("driving in lane", 200), fitted("driving in lane", 55), fitted("driving", 12)
    ('driving in lane', 'driving…', '')
    """
    text, used, kept = printable(text), 0.0, 0
    for position, character in enumerate(text):
        used += _character_width(character)
        if used > room:
            return text[:kept].rstrip(" ,:(·") + "…" if kept > 1 else ""
        if used + FONT_PX <= room:
            kept = position + 1
    return text


def fitted_name(name: str, room: float) -> str:
    """As `fitted`, but with its end kept, as that is where like names differ.

    >>> fitted_name("articulated lorry 12", 200), fitted_name("articulated lorry 12", 90)
    ('articulated lorry 12', 'articulated… 12')
    """
    name = printable(name)
    if fitted(name, room) == name:
        return name
    end = name[-3:]
    return fitted(name, room - sum(map(_character_width, end))) + end


@cache
def _character_width(character: str) -> float:
    if character in "ijlI.,:;'!|ft ()[]/·-r":
        return FONT_PX * 0.31
    if character in "mwMW@%…→&" or unicodedata.east_asian_width(character) in "WF":
        return FONT_PX * (0.92 if character.isascii() else 1.2)
    return FONT_PX * (0.75 if character.isupper() else 0.57 if character.isascii() else 0.68)
