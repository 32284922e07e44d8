"""The arguments and settings that commands share. A setting has a flag and a variable."""

import math
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from cascade_rdf.limits import Limits
from cascade_rdf.names import PROFILES

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Number(click.FloatRange):
    """A float in a range. Click's own lets `nan` into any range."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def setting(flag: str, *names: str, **attributes: Any) -> Decorator:
    """An option that can also be given as `CASCADE_RDF_<FLAG>`."""
    variable = "CASCADE_RDF_" + flag.removeprefix("--").replace("-", "_").upper()
    attributes.setdefault("show_default", True)
    return click.option(flag, *names, envvar=variable, show_envvar=True, **attributes)


def limits(*names: str) -> Decorator:
    """A setting for each named limit. The command receives them together, as `limits`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def gathered(*args: Any, **given: Any) -> Any:
            chosen = Limits(**{name: given.pop(name) for name in names})
            return command(*args, limits=chosen, **given)

        result: Callable[..., Any] = gathered
        for limit in reversed([limit for limit in fields(Limits) if limit.name in names]):
            positive = click.IntRange if limit.type is int else Number
            result = setting(
                limit.metadata["flag"],
                limit.name,
                default=limit.default,
                type=positive(0, min_open=True),
                help=limit.metadata["meaning"],
            )(result)
        return result

    return decorate


CLIP_LIMITS = ("clip_mb", "clip_segments")
QUERY_LIMITS = ("query_kb", "query_timeout_s", "query_memory_mb", "result_mb")

EXISTING_PATH = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def paths(*, required: bool = True) -> Decorator:
    return click.argument("paths", nargs=-1, required=required, type=EXISTING_PATH)


def store(*, required: bool = True) -> Decorator:
    return setting(
        "--store",
        "directory",
        required=required,
        type=click.Path(file_okay=False, path_type=Path),
        help="The store's folder.",
    )


def profile(help: str, default: str | None = PROFILES[0]) -> Decorator:
    choice = click.Choice(PROFILES)
    return click.option("--profile", type=choice, default=default, show_default=True, help=help)


def output_format(*formats: str) -> Decorator:
    """`--format`, received as `output_format`. The first is the default."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default=formats[0],
        show_default=True,
    )


output = click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="Write here, not to standard output."
)
base = setting("--base", help="The IRI under which clips are named.")
jobs = setting(
    "--jobs", type=click.IntRange(1), help="Worker processes. By default, one for each core."
)


def workers(command: Callable[..., Any]) -> Callable[..., Any]:
    """`--jobs`, and `--scheduler`, which the command receives connected, as `executor`."""

    @wraps(command)
    def connected(*args: Any, scheduler: str | None, scheduler_timeout: float, **given: Any) -> Any:
        if scheduler is None:
            return command(*args, executor=None, **given)
        import logging

        from cascade_rdf.cluster import Cluster

        logging.disable()  # Dask logs tracebacks for what it mends, and for what Cluster reports
        try:
            with Cluster(scheduler, scheduler_timeout) as cluster:
                return command(*args, executor=cluster, **given)
        finally:
            logging.disable(logging.NOTSET)

    address = setting("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")
    timeout = setting(
        "--scheduler-timeout",
        default=30.0,
        type=Number(0, min_open=True),
        help="Seconds to wait for the scheduler, or for a worker.",
    )
    return jobs(address(timeout(connected)))
