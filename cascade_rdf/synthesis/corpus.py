"""A synthetic corpus, as documents or as files in the hub's layout."""

import json
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from random import Random
from uuid import NAMESPACE_URL, uuid5

from cascade_rdf.errors import UsageError
from cascade_rdf.names import DEFAULT_BASE
from cascade_rdf.synthesis.scene import Json, Scene
from cascade_rdf.synthesis.space import add_places, add_stubs
from cascade_rdf.synthesis.stories import tell

BATCH_CLIPS = 500
_SPATIAL_LAYERS = {1: add_stubs, 2: add_places}


def generate(clips: int, seed: int = 0, stage: int = 1) -> Iterator[Json]:
    """Synthetic annotations in the release's JSON, which conform to their stage's profile.

    A clip depends only on the seed and its position. So a larger corpus starts with the smaller
    one, two seeds share no clip id, and Stage 2 adds the spatial layer to Stage 1's clips.

    >>> [clip["provenance"]["generated_by"] for clip in generate(2)]
    ['synthetic', 'synthetic']
    """
    if clips < 0:
        raise UsageError("the number of clips cannot be negative")
    if stage not in _SPATIAL_LAYERS:
        raise UsageError(f"the stage is 1 or 2, not {stage!r}")
    return (_document(seed, index, stage) for index in range(clips))


def write_corpus(
    directory: str | PathLike[str],
    clips: int,
    seed: int = 0,
    stage: int = 1,
    *,
    progress: Callable[[int], object] = lambda clips: None,
) -> list[Path]:
    """Write `data/batch_NNNNN/<annotation id>__<clip id>.json` files, and return their paths.

    A `data` folder that holds anything is refused: nothing is overwritten, and synthetic clips
    never mingle with real ones.
    """
    documents = generate(clips, seed, stage)
    data = Path(directory) / "data"
    if data.exists() and any(data.iterdir()):
        raise UsageError(f"{data} is not empty; choose another folder, or remove that one")
    paths = []
    for index, document in enumerate(documents):
        batch = data / f"batch_{index // BATCH_CLIPS + 1:05}"
        if index % BATCH_CLIPS == 0:
            batch.mkdir(parents=True)
        name = f"{_uuid(seed, index, f'stage{stage}')}__{document['video']['clip_id']}.json"
        paths.append(batch / name)
        paths[-1].write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
        progress(1)
    return paths


def _document(seed: int, index: int, stage: int) -> Json:
    scene = Scene(Random(f"{seed}/{index}"))
    tell(scene)
    _SPATIAL_LAYERS[stage](scene)
    return {
        "schema_version": "2.0.0",
        "video": {
            "clip_id": _uuid(seed, index, "clip"),
            "source": "synthetic",
            "fps": 30.0,
            "duration_s": scene.duration_s,
        },
        "annotation": scene.annotation(),
        "status": "approved",
        "provenance": {"generated_by": "synthetic", "generator": "cascade-rdf", "seed": seed},
    }


def _uuid(seed: int, index: int, what: str) -> str:
    return str(uuid5(NAMESPACE_URL, f"{DEFAULT_BASE}synthetic/{seed}/{index}/{what}"))
