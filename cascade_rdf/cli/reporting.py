"""Progress and diagnostics, which go to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

import click

from cascade_rdf.annotation.documents import Problem
from cascade_rdf.annotation.misspellings import with_suggestion
from cascade_rdf.shards import Progress, no_progress
from cascade_rdf.terminal import visible

_MOST_KEYS_SHOWN = 20


class Outcome(Protocol):
    problems: list[Problem]
    notices: list[Problem]
    unknown_keys: set[str]


@contextmanager
def progress_bar(action: str, total: Callable[[], int | None] = lambda: None) -> Iterator[Progress]:
    """A function to call with each number of clips done. It shows only on a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from tqdm import tqdm

    with tqdm(desc=action, total=total() or None, unit=" clips", delay=0.3, leave=False) as bar:
        yield bar.update


def say(message: object) -> None:
    """One line, with any control characters from users' files made visible."""
    click.echo(visible(str(message)), err=True)


def say_all(severity: str, problems: Iterable[Problem]) -> None:
    for problem in problems:
        say(f"{severity}: {problem}")


def say_unknown_keys(unknown: Iterable[str]) -> None:
    if keys := sorted(unknown):
        more = f" and {len(keys) - _MOST_KEYS_SHOWN} more" * (len(keys) > _MOST_KEYS_SHOWN)
        shown = ", ".join(map(with_suggestion, keys[:_MOST_KEYS_SHOWN]))
        say(f"warning: not part of the format: {shown}{more}")


def say_outcome(outcome: Outcome) -> None:
    say_all("warning", outcome.notices)
    say_unknown_keys(outcome.unknown_keys)
    say_all("error", outcome.problems)
