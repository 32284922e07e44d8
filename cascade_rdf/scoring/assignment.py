"""Optimal one-to-one assignment, and the ties that it leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

Item = TypeVar("Item")
#: Scores are scaled to whole weights, so that a tie is exact whatever the order of summing.
SCALE = 1_000_000


@dataclass
class Assignment(Generic[Item]):
    """The pairs of greatest total weight. A weight of 0 forbids a pair."""

    rows: Sequence[Item]
    columns: Sequence[Item]
    weights: Sequence[Sequence[int]]

    def __post_init__(self) -> None:
        self._chosen = self._favourites()
        self._obvious = self._chosen is not None
        if self._chosen is None:
            from scipy.optimize import linear_sum_assignment

            rows, columns = linear_sum_assignment(self.weights, maximize=True)
            chosen = zip(rows.tolist(), columns.tolist(), strict=True)
            self._chosen = {row: column for row, column in chosen if self.weights[row][column]}
        self.pairs = [(self.rows[row], self.columns[to]) for row, to in self._chosen.items()]

    @property
    def options(self) -> list[tuple[Item, Item]]:
        """Every pair that belongs to some assignment of the greatest weight."""
        return self.pairs if self._obvious else self._ties[0]

    @property
    def required(self) -> set[Item]:
        """What all such assignments pair. Any choice of options that pairs these is optimal."""
        return {item for pair in self.pairs for item in pair} if self._obvious else self._ties[1]

    def _favourites(self) -> dict[int, int] | None:
        """The usual case: each row has one best column, and no two rows want the same."""
        chosen = {}
        for row, weights in enumerate(self.weights):
            if best := max(weights, default=0):
                if weights.count(best) > 1:
                    return None
                chosen[row] = weights.index(best)
        return chosen if len(set(chosen.values())) == len(chosen) else None

    @cached_property
    def _ties(self) -> tuple[list[tuple[Item, Item]], set[Item]]:
        """A pair is an option if it closes a round of exchanges that loses no weight."""
        weights = np.array(self.weights, dtype=np.int64)
        rows, columns = list(self.rows), list(self.columns)
        chosen = self._chosen or {}
        paired, partners = list(chosen), list(chosen.values())
        # One stop for each chosen pair, and a last one that stands for everything unpaired.
        last = len(chosen)
        row_stop, column_stop = np.full(len(rows), last), np.full(len(columns), last)
        row_stop[paired] = column_stop[partners] = np.arange(last)
        held = np.append(weights[paired, partners], 0)
        taking = held[row_stop, None] - weights  # the loss when a row takes another column
        loss = np.repeat(held[:, None], last + 1, axis=1)  # or when it takes none
        np.minimum.at(loss, (row_stop[:, None], column_stop), taking)
        for via in range(last + 1):
            np.minimum(loss, loss[:, via, None] + loss[via], out=loss)
        tight = (weights > 0) & (taking + loss[column_stop, row_stop[:, None]] == 0)
        options = [(rows[row], columns[column]) for row, column in np.argwhere(tight).tolist()]
        required = {rows[row] for at, row in enumerate(paired) if held[at] + loss[last, at] > 0}
        required |= {columns[to] for at, to in enumerate(partners) if loss[at, last] > 0}
        return options, required
