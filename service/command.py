"""`cascade-rdf serve`."""

import re
import signal
import socket
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from cascade_rdf.cli import options
from cascade_rdf.cli.query import peers
from cascade_rdf.errors import UsageError
from cascade_rdf.limits import Limits
from cascade_rdf.querying.engine import Engine
from cascade_rdf.querying.guards import checked_peers
from cascade_rdf.querying.pool import DEFAULT_WORKERS, Pool
from cascade_rdf.resources import EXAMPLE_CLIPS
from cascade_rdf.web import is_web_address


@click.command()
@options.paths(required=False)
@options.store(required=False)
@options.base
@options.setting("--host", default="127.0.0.1", help="The address to listen on.")
@options.setting(
    "--port", default=8000, type=click.IntRange(0, 65535), help="The port; 0 takes a free one."
)
@options.setting(
    "--public-url", metavar="URL", help="The address that clients use, behind a proxy."
)
@options.setting(
    "--cors-origin",
    "cors_origins",
    multiple=True,
    default=["*"],
    help="A site whose pages may read from this server. Repeatable.",
)
@options.setting(
    "--videos",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of <clip id>.mp4 files, for the explorer to play.",
)
@peers
@options.setting(
    "--workers", default=DEFAULT_WORKERS, type=click.IntRange(1), help="Most queries run at once."
)
@options.setting(
    "--queue-timeout",
    "queue_timeout_s",
    default=5.0,
    type=options.Number(0),
    help="Seconds that a query may wait for a worker.",
)
@options.limits(*options.CLIP_LIMITS, *options.QUERY_LIMITS)
def command(
    paths: tuple[Path, ...],
    directory: Path | None,
    base: str | None,
    host: str,
    port: int,
    public_url: str | None,
    cors_origins: tuple[str, ...],
    videos: Path | None,
    peers: tuple[str, ...],
    workers: int,
    queue_timeout_s: float,
    limits: Limits,
) -> None:
    """Serve a store over SPARQL and in the browser, loading any PATHS into it first.

    Without --store the data goes into a temporary store. With neither, the example clips are
    served.
    """
    from cascade_rdf.cli.load import load_and_report
    from cascade_rdf.store.compaction import Compactor
    from cascade_rdf.store.store import Store

    peers = checked_peers(peers)
    if public_url is not None and (not is_web_address(public_url) or re.search("[?#]", public_url)):
        raise UsageError(f"--public-url must be like https://example.org/path, not {public_url!r}")
    # These would otherwise end the process with the temporary store still there.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        listener = stack.enter_context(_bind(host, port))  # fails before a long load, if at all
        if directory is None:
            directory = Path(stack.enter_context(TemporaryDirectory(prefix="cascade-rdf-")))
            paths = paths or (EXAMPLE_CLIPS,)
        store = Store(directory, create=bool(paths), base=base, limits=limits, peers=peers)
        stack.enter_context(closing(store))
        if paths:
            load_and_report(store, paths)
        stack.enter_context(closing(Compactor(store.writer)))
        pool = stack.enter_context(closing(Pool(limits, workers, queue_timeout_s)))
        engine = Engine(store.directory, limits, peers, base=store.base, pool=pool)

        from .context import Service
        from .server import serve

        listener.listen()
        root = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        click.echo(f"Serving at {root}/ with SPARQL at {root}/sparql (Ctrl-C stops it)", err=True)
        public_url = public_url and public_url.rstrip("/")
        click.echo(f"Open {public_url or root}/ in a browser to explore the clips.", err=True)
        serve(Service(store, engine, public_url, cors_origins, videos), listener)


def _bind(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        cause = f"{error.strerror}; choose another --host or --port"
        raise UsageError(f"cannot listen on {host}, port {port}: {cause}") from None
    return listener
