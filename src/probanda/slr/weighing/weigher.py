"""The one path from a comparison to its LR: score, calibration, safeguards.

Casework and validation both take it.
"""

from dataclasses import dataclass, replace

import numpy as np

from probanda.arrays import Floats, Ints
from probanda.slr.calibration.calibration import Calibration, Ratios
from probanda.slr.data.measurements import ItemPairs, Measurements, Sizes
from probanda.slr.data.reduction import Reduction
from probanda.slr.safeguards import Guarded, ItemSafeguards, RowSafeguards, Safeguards
from probanda.slr.safeguards.items import Move
from probanda.slr.scorers import Scorer, apply
from probanda.slr.weighing import non_detects


@dataclass(frozen=True)
class Side:
    """Sources with ``count`` replicates each: the means of their ``subsets``, and of them all.

    If they have non-detects, ``hidden`` holds the shares of those in the same means.
    """

    count: int
    subsets: Floats
    whole: Floats
    hidden: Side | None = None

    def __getitem__(self, rows: slice | Ints) -> Side:
        hidden = self.hidden and self.hidden[rows]
        return Side(self.count, self.subsets[rows], self.whole[rows], hidden)

    @property
    def hidden_share(self) -> Floats:
        return self.hidden.whole if self.hidden else np.zeros(self.whole.shape)

    def filled(self, depth: Floats) -> Side:
        """With each source's non-detects that far below their limits."""
        if self.hidden is None:
            return self
        subsets = self.subsets - self.hidden.subsets * depth[:, None]
        return Side(self.count, subsets, self.whole - self.hidden.whole * depth)

    def moved(self, move: Move) -> Side:
        return Side(self.count, move(self.subsets), move(self.whole[:, None])[:, 0])


@dataclass(frozen=True)
class Meeting:
    """Source ``left[i]`` of one side meets ``right[i]`` of the other, in subsets of ``sizes``."""

    known: Side
    questioned: Side
    left: Ints
    right: Ints
    sizes: Sizes

    def __getitem__(self, rows: Ints) -> Meeting:
        return replace(self, left=self.left[rows], right=self.right[rows])

    @property
    def whole(self) -> ItemPairs:
        counts = self.known.count, self.questioned.count
        return ItemPairs(self.known.whole, self.questioned.whole, self.left, self.right, counts)

    @property
    def subsets(self) -> ItemPairs:
        """Within each pair, every subset of one side against every subset of the other."""
        x, y = self.known.subsets, self.questioned.subsets
        if x.shape[1] == y.shape[1] == 1:
            return ItemPairs(x[:, 0], y[:, 0], self.left, self.right, self.sizes)
        one, other = np.divmod(np.arange(x.shape[1] * y.shape[1]), y.shape[1])
        left, right = self.left[:, None] * x.shape[1], self.right[:, None] * y.shape[1]
        items = x.reshape(-1, x.shape[2]), y.reshape(-1, y.shape[2])
        return ItemPairs(*items, (left + one).ravel(), (right + other).ravel(), self.sizes)

    @property
    def has_non_detects(self) -> bool:
        return any(
            side.hidden and side.hidden.whole.any() for side in (self.known, self.questioned)
        )

    def moved(self, move: Move) -> Meeting:
        each = np.arange(len(self.left))
        sides = self.known[self.left].moved(move), self.questioned[self.right].moved(move)
        return Meeting(*sides, each, each, self.sizes)


@dataclass(frozen=True)
class Weigher:
    """Replicate counts past those calibrated get the weaker of two conservative LRs.

    One is the geometric mean over subsets of a calibrated size. The other scores all replicates
    at once, which can see a difference that every subset misses.
    """

    scorer: Scorer
    safeguards: Safeguards
    features: tuple[str, ...]
    sizes: tuple[Sizes, ...]
    calibrations: tuple[Calibration, ...]
    reduction: Reduction | None = None

    def reduced(self, data: Measurements) -> Measurements:
        """Measurements in terms of ``features``, which is how every other method takes them."""
        return self.reduction(data) if self.reduction else data

    def index_of(self, sizes: Sizes) -> int:
        return self.sizes.index((max(sizes), min(sizes)))

    def weigh(self, inputs: ItemPairs | Floats) -> tuple[Floats, Guarded]:
        """The scores and LRs of rows of comparison features, or of pairs of a calibrated size."""
        if isinstance(inputs, ItemPairs):
            known, questioned = (
                Side(
                    count, items[:, None], items, None if h is None else Side(count, h[:, None], h)
                )
                for count, items, h in zip(
                    inputs.sizes, (inputs.x, inputs.y), inputs.hidden or (None, None), strict=True
                )
            )
            return self.meet(Meeting(known, questioned, inputs.left, inputs.right, inputs.sizes))
        assert isinstance(self.safeguards, RowSafeguards)
        scores, calibration = apply(self.scorer, inputs), self.calibrations[0]
        reading, limits = calibration.read(scores), calibration.calibrator.limits
        return scores, self.safeguards.guard(reading, limits, inputs, self.features)

    def meet(self, meeting: Meeting) -> tuple[Floats, Guarded]:
        """The mean score and the LR of each pair."""
        if not meeting.has_non_detects:
            scores = self.scores(meeting)
            return scores.mean(1), self.judge(meeting, scores)
        assert isinstance(self.safeguards, ItemSafeguards)
        x, y = meeting.known[meeting.left], meeting.questioned[meeting.right]
        each = np.arange(len(meeting.left))
        (near, closest), (far, apart) = (
            self.meet(Meeting(x.filled(f.known), y.filled(f.questioned), each, each, meeting.sizes))
            for f in non_detects.fills(
                self.safeguards.gaps, x.whole, y.whole, x.hidden_share, y.hidden_share
            )
        )
        hidden = x.hidden_share + y.hidden_share > 0
        limits = self.calibrations[self.index_of(meeting.sizes)].calibrator.limits
        guarded = non_detects.weaker(closest, apart, hidden, limits, self.features)
        return np.where(guarded.reading.log10_lr > 0, far, near), guarded

    def scores(self, meeting: Meeting) -> Floats:
        """A row for each pair, with a score for each pair of its subsets."""
        return self.score(meeting.subsets).reshape(len(meeting.left), -1)

    def score(self, pairs: ItemPairs) -> Floats:
        """The side with more replicates goes first, as it did in calibration."""
        if pairs.sizes[0] < pairs.sizes[1]:
            pairs = ItemPairs(pairs.y, pairs.x, pairs.right, pairs.left, pairs.sizes[::-1])
        return apply(self.scorer, pairs)

    def judge(self, meeting: Meeting, scores: Floats) -> Guarded:
        def reweigh(rows: Ints, move: Move) -> Floats:
            moved = meeting[rows].moved(move)
            return self._read(moved, self.scores(moved)).log10_lr

        assert isinstance(self.safeguards, ItemSafeguards)
        limits = self.calibrations[self.index_of(meeting.sizes)].calibrator.limits
        reading = self._read(meeting, scores)
        return self.safeguards.guard(reading, limits, meeting.whole, self.features, reweigh)

    def _read(self, meeting: Meeting, scores: Floats) -> Ratios:
        calibration = self.calibrations[self.index_of(meeting.sizes)]
        if scores.shape[1] == 1:
            return calibration.read(scores[:, 0])
        return calibration.read(scores).weaker(calibration.read(self.score(meeting.whole)))
