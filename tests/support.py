"""What tests of every part share."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
EXAMPLE_CLIPS = REPOSITORY / "examples" / "clips"
COMMAND = [sys.executable, "-m", "cascade_rdf"]


def need(present, what):
    """Skip the test when something outside the project is absent; under CI, fail it."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
    return present


def shared(relative):
    """A path in the reference material beside the repository."""
    path = REPOSITORY.parent / "shared" / relative
    need(path.exists(), f"../shared/{relative}")
    return path


def run(*arguments, status=0, **options):
    """Run the real command; check its exit status, and that it shows no traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr or done.stdout
    return done


def example_documents():
    """The example clips as plain JSON, by clip id."""
    documents = (json.loads(path.read_bytes()) for path in sorted(EXAMPLE_CLIPS.glob("*.json")))
    return {document["video"]["clip_id"]: document for document in documents}
