"""The results as Markdown."""

from tabulate import tabulate

from benchmarks.harness import Row, Timing, duration

#: For each piece of work, its timing by stage and number of clips.
Timings = dict[str, dict[tuple[int, int], Timing]]


def cost(timing: Timing | Row) -> str:
    seconds = "" if timing.seconds is None else duration(timing.seconds)
    return ", ".join(filter(None, [seconds, timing.peak_mb and f"{timing.peak_mb:,.0f} MB"]))


def cells(row: Row) -> list[str]:
    figure = "" if row.figure is None else f"{row.figure:,.{0 if row.figure >= 100 else 2}f} "
    return [
        row.work,
        cost(row),
        figure + row.against,
        "" if row.target is None else f"{row.target[0]} {row.target[1]:g}",
        {None: "", True: "met", False: "**missed**"}[row.met],
    ]


def interfaces_table(timings: Timings) -> str:
    columns = sorted({column for by_size in timings.values() for column in by_size})
    rows = [
        [work, *(cost(by_size[column]) if column in by_size else "" for column in columns)]
        for work, by_size in timings.items()
    ]
    return _table(["Work", *(f"Stage {stage}: {clips:,}" for stage, clips in columns)], rows)


def targets_table(rows: list[tuple[int, Row]]) -> str:
    headers = ["Stage", "Work", "Time and peak memory", "Figure", "Target", ""]
    return _table(headers, [[str(stage), *cells(row)] for stage, row in rows])


def _table(headers: list[str], rows: list[list[str]]) -> str:
    return tabulate(rows, headers, tablefmt="github", disable_numparse=True)
