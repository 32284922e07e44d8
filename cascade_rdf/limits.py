"""Every limit on input and work, declared once. The command line makes a setting of each."""

import sys
from dataclasses import dataclass, field, fields, replace
from typing import Any

KB = 1000
MB = 1000 * KB
#: A clip may have as many entities as segments, and this many times as many links.
LINKS_PER_SEGMENT = 10


def _limit(default: float, flag: str, meaning: str) -> Any:
    return field(default=default, metadata={"flag": flag, "meaning": meaning})


@dataclass(frozen=True)
class Limits:
    """Input past a limit is refused with a message that names the limit's flag."""

    clip_mb: float = _limit(16.0, "--max-clip-mb", "Largest annotation of one clip, in MB.")
    clip_segments: int = _limit(500, "--max-segments", "Most segments in one clip.")
    query_kb: float = _limit(100.0, "--max-query-kb", "Longest query, in kB.")
    query_timeout_s: float = _limit(30.0, "--query-timeout", "Seconds to answer one query.")
    query_memory_mb: int = _limit(2000, "--query-memory-mb", "Memory to answer one query, in MB.")
    result_mb: float = _limit(256.0, "--max-result-mb", "Largest query result, in MB.")

    def for_stored_clips(self) -> "Limits":
        """What a store once accepted stays readable, whatever the limits are now."""
        return replace(self, clip_segments=sys.maxsize)

    @classmethod
    def flag(cls, name: str) -> str:
        """The command-line flag that sets a limit.

        >>> Limits.flag("query_timeout_s")
        '--query-timeout'
        """
        return next(str(limit.metadata["flag"]) for limit in fields(cls) if limit.name == name)


DEFAULT_LIMITS = Limits()
