"""`cascade-rdf publish`"""

import sys
from pathlib import Path
from typing import Any

import click

from cascade_rdf import Store
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import progress_bar, say, say_all
from cascade_rdf.replication.publishing import CONNECTIONS, RETRIES, publish


@click.command("publish")
@options.store()
@click.option("--to", "url", required=True, metavar="URL", help="The Graph Store's address.")
@click.option(
    "--take-over", is_flag=True, help="Replace others' graphs that have the names of ours."
)
@options.setting(
    "--connections", default=CONNECTIONS, type=click.IntRange(1, 64), help="Requests at once."
)
@options.setting(
    "--retries", default=RETRIES, type=click.IntRange(0), help="Further tries of a failed request."
)
def command(directory: Path, url: str, **choices: Any) -> None:
    """Keep a SPARQL 1.1 Graph Store server in step with a store.

    Sends the graphs that changed, and deletes those that were removed. Run it again to resume.
    To log in, set CASCADE_RDF_PUBLISH_USER and CASCADE_RDF_PUBLISH_PASSWORD (Basic or Digest), or
    CASCADE_RDF_PUBLISH_TOKEN (Bearer).
    """
    with (
        Store(directory) as store,
        progress_bar("Publishing", lambda: len(store.clip_ids())) as progress,
    ):
        report = publish(store, url, progress=progress, **choices)
    say_all("error", report.problems)
    say(report)
    sys.exit(bool(report.problems))
