"""`cascade-rdf load`"""

import sys
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import click

from cascade_rdf import Limits, LoadReport, Store
from cascade_rdf.annotation.sources import count_files
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import progress_bar, say, say_outcome
from cascade_rdf.terminal import counted


def _files(flag: str, help: str) -> options.Decorator:
    return click.option(flag, multiple=True, type=options.EXISTING_FILE, help=help)


@click.command("load")
@options.paths(required=False)
@options.store()
@options.base
@click.option("--replace", is_flag=True, help="Replace human-made and reviewed annotations too.")
@click.option("--strict", is_flag=True, help="Refuse clips that have violations.")
@options.profile("The shapes to check with. A new store uses stage1.", default=None)
@_files("--shapes", "Your own SHACL shapes.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Waive a rule.")
@_files("--rules", "Your own SHACL-AF SPARQL rules.")
@_files("--ontology", "Your own axioms.")
@click.option("--forget", multiple=True, metavar="NAME", help="Drop a remembered file or waiver.")
@click.option("--graph", metavar="IRI", help="Attach the files, any RDF, as this named graph.")
@options.workers
@options.limits(*options.CLIP_LIMITS, "query_timeout_s", "query_memory_mb")
def command(
    paths: tuple[Path, ...],
    directory: Path,
    base: str | None,
    graph: str | None,
    limits: Limits,
    jobs: int | None,
    executor: Executor | None,
    **choices: Any,
) -> None:
    """Read, validate, infer and index files and folders of annotations.

    The store remembers --profile, --shapes, --ignore, --rules and --ontology, and applies them
    to every clip.
    """
    if not paths and (graph or not any(choices.values())):
        raise click.UsageError("Give the files or folders to load.")
    if graph and (any(choices.values()) or any(path.is_dir() for path in paths)):
        raise click.UsageError("--graph takes RDF files, and none of the options for annotations.")
    with Store(directory, create=True, base=base, limits=limits) as store:
        if graph:
            say(f"Attached {counted(store.attach(paths, graph), 'triple')} as <{graph}>.")
        elif load_and_report(store, paths, jobs=jobs, executor=executor, **choices).problems:
            sys.exit(1)


def load_and_report(store: Store, paths: Sequence[Path], **choices: Any) -> LoadReport:
    started = time.monotonic()
    with progress_bar("Loading", lambda: count_files(paths)) as progress:
        report = store.load(*paths, progress=progress, **choices)
    say_outcome(report)
    known = store.knowledge
    applied = list(known.shapes | known.rules | known.axioms)
    if own := applied + [f"a waiver of {rule}" for rule in known.ignore]:
        say(f"The store applies: {', '.join(own)}.")
    say(f"{report} Took {time.monotonic() - started:.1f} s.")
    return report
