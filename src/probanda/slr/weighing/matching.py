"""Comparing every known source with every questioned one, in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from math import comb

import numpy as np

from probanda import parallel
from probanda.arrays import Floats, Ints, blocks
from probanda.slr.data.measurements import ItemPairs, Measurements, Sizes
from probanda.slr.safeguards import Guarded, ItemSafeguards
from probanda.slr.weighing.weighed import Weighed
from probanda.slr.weighing.weigher import Meeting, Side, Weigher

MOST_SUBSETS = 12
BLOCK = 1 << 16
MOST_CHECKED, RARE_DISCORD = 5000, 0.005
# So many times a gross difference.
WILD = 2


@dataclass(frozen=True)
class _Block:
    known: Side
    questioned: Side
    known_sources: Ints
    questioned_sources: Ints
    sizes: Sizes


@dataclass(frozen=True)
class Matcher:
    weigher: Weigher

    def sizes_for(self, known: int, questioned: int) -> Sizes:
        """The most precise calibrated counts that both sides can supply."""
        options = [*self.weigher.sizes, *(pair[::-1] for pair in self.weigher.sizes)]
        fitting = [(k, q) for k, q in options if k <= known and q <= questioned]
        return min(fitting, key=lambda s: (1 / s[0] + 1 / s[1], -s[0] * known - s[1] * questioned))

    def compare(
        self, known: Measurements, questioned: Measurements, top: int | None, jobs: int | None
    ) -> Weighed:
        """All pairs in order of source, or only the ``top`` strongest, strongest first."""
        known, questioned = map(self.weigher.reduced, (known, questioned))
        work = partial(self._block, top=top)
        parts: list[Weighed] = []
        for part in parallel.run(work, list(self._blocks(known, questioned)), jobs, "Comparing"):
            parts.append(part)
            if top and len(parts) > 32:
                parts = [self._strongest(Weighed.joined(parts), top)]
        cases = Weighed.joined(parts)
        if top:
            return self._strongest(cases, top)
        assert cases.known is not None
        assert cases.questioned is not None
        pair = cases.known.astype(np.int64) * len(questioned.starts) + cases.questioned
        return cases.take(np.argsort(pair, kind="stable"))

    def discordant(self, data: Measurements) -> tuple[Ints, bool]:
        """Sources with a replicate that is as unlike the rest as same-source items rarely are, and
        whether any is so unlike them that their mean stands for nothing."""
        counts = np.repeat(data.counts, data.counts)
        rows = np.flatnonzero(counts > 1)
        if not 0 < len(rows) <= MOST_CHECKED:
            return np.empty(0, int), False
        data = self.weigher.reduced(data)
        own = data.values[rows]
        rest = own - data.residuals[rows] * (counts[rows] / (counts[rows] - 1))[:, None]
        calibration = self.weigher.calibrations[0]
        assert isinstance(self.weigher.safeguards, ItemSafeguards)
        gaps = self.weigher.safeguards.gaps.sizes(ItemPairs.rowwise(rest, own)).max(1)
        scores = self.weigher.score(ItemPairs.rowwise(rest, own))
        oriented = calibration.calibrator.direction * scores
        rare = calibration.edges[np.searchsorted(np.cumsum(calibration.same), RARE_DISCORD)]
        usual = calibration.edges[np.searchsorted(np.cumsum(calibration.different), 0.9)]
        return np.unique(data.source[rows[(oriented < min(rare, usual)) | (gaps > 1)]]), bool(
            gaps.max() > WILD
        )

    def _blocks(self, known: Measurements, questioned: Measurements) -> Iterator[_Block]:
        for k in np.unique(known.counts).tolist():
            for q in np.unique(questioned.counts).tolist():
                sizes = self.sizes_for(k, q)
                a, b = _side(known, k, sizes[0]), _side(questioned, q, sizes[1])
                ids = known.sources[known.counts == k], questioned.sources[questioned.counts == q]
                pairs = BLOCK // (a.subsets.shape[1] * b.subsets.shape[1])
                across = min(len(b.whole), max(int(pairs**0.5), pairs // len(a.whole)))
                for rows in blocks(len(a.whole), pairs // across):
                    for columns in blocks(len(b.whole), across):
                        yield _Block(a[rows], b[columns], ids[0][rows], ids[1][columns], sizes)

    def _block(self, block: _Block, top: int | None) -> Weighed:
        across = len(block.questioned_sources)
        left, right = np.divmod(np.arange(len(block.known_sources) * across), across)
        meeting = Meeting(block.known, block.questioned, left, right, block.sizes)
        index = self.weigher.index_of(block.sizes)

        def weighed(rows: Ints | slice, scores: Floats, guarded: Guarded) -> Weighed:
            return replace(
                Weighed.of(scores, guarded, index),
                known=block.known_sources[left[rows]],
                questioned=block.questioned_sources[right[rows]],
            )

        if not top or meeting.has_non_detects:
            every = weighed(slice(None), *self.weigher.meet(meeting))
            return self._strongest(every, top) if top else every
        scores = self.weigher.scores(meeting)

        def cases(rows: Ints) -> Weighed:
            guarded = self.weigher.judge(meeting[rows], scores[rows])
            return weighed(rows, scores[rows].mean(1), guarded)

        calibrator, count = self.weigher.calibrations[index].calibrator, 2 * top
        # The LR rises with the score, and no safeguard raises one above 1. So the best scores are
        # enough, once ``top`` of them keep an LR that the rest cannot pass.
        while scores.shape[1] == 1 and count < len(scores):
            order = np.argpartition(-calibrator.direction * scores[:, 0], count)
            best = self._strongest(cases(np.sort(order[:count])), top)
            weakest = best.reading.log10_lr[-1]
            if weakest > 0 and weakest >= calibrator(scores[order[count]])[0]:
                return best
            count *= 8
        return self._strongest(cases(np.arange(len(scores))), top)

    def _strongest(self, cases: Weighed, top: int) -> Weighed:
        """Results at the limit share one LR; the score tells them apart."""
        directions = np.array([each.calibrator.direction for each in self.weigher.calibrations])
        oriented = directions[cases.calibration] * cases.score
        return cases.take(np.lexsort((-oriented, -cases.reading.log10_lr))[:top])


def _side(data: Measurements, count: int, size: int) -> Side:
    own = np.flatnonzero(data.counts == count)
    if comb(count, size) <= MOST_SUBSETS:
        subsets = np.array(list(combinations(range(count), size)))
    else:
        # Windows round a fixed shuffle, which use every replicate about equally often.
        windows = max(MOST_SUBSETS, -(-count // size))
        starts = np.arange(windows) * count // windows
        order = np.random.default_rng(0).permutation(count)
        subsets = order[(np.unique(starts)[:, None] + np.arange(size)) % count]
    rows = data.starts[own, None, None] + subsets
    hidden = None
    if data.hidden is not None:
        hidden = Side(count, data.hidden[rows].mean(2), data.hidden_means[own])
    return Side(count, data.values[rows].mean(2), data.means[own], hidden)
