"""The non-ignorable model's likelihood, with each examiner's own parameters integrated out.

An examiner errs with probability p, and answers with probability π₁ when right and π₂ when wrong.
Each has a Beta distribution over examiners. A point θ is (logit μ, log τ) for p, π₁ and π₂ in
turn. With z errors among the M skipped items, an examiner's likelihood is

    Σ_z C(M, z) · B(a_p+E+z, b_p+C+M−z)/B(a_p, b_p)
                · B(a_1+C, b_1+M−z)/B(a_1, b_1) · B(a_2+E, b_2+z)/B(a_2, b_2).

Each Beta ratio is three rising factorials. Those of one length share a table, so a term's log is a
sum of seven table entries, and one sparse matrix product gives every term for many points at once.
The terms are a mixture of binomials in z, so some 3√M of them stand for all.
"""

import numpy as np
import scipy

from probanda.arrays import Floats, blocks
from probanda.study.data.counts import Counts
from probanda.study.models.predictive import Rates
from probanda.study.models.priors import shapes
from probanda.study.models.short_sums import binomial_rule, rising_rule

NAMES = ("mu_p", "tau_p", "mu_pi1", "tau_pi1", "mu_pi2", "tau_pi2")
_TINY = 1e-300
# Which rising factorials go into each table. The columns are a, b and a + b of p, π₁ and π₂.
_SIGNS = np.array([
    [1, 0, 0, 0, 0, 0, 0, 0, -1],  # items that were or would be wrong
    [0, 1, 0, 0, 0, -1, 0, 0, 0],  # and right
    [0, 0, -1, 0, 0, 0, 0, 0, 0],  # all items
    [0, 0, 0, 1, 0, 0, 0, 0, 0],  # right answers
    [0, 0, 0, 0, 1, 0, 0, 0, 0],  # skipped items that would be right
    [0, 0, 0, 0, 0, 0, 1, 0, 0],  # wrong answers
    [0, 0, 0, 0, 0, 0, 0, 1, 0],  # skipped items that would be wrong
], float)  # fmt: skip


class Collapsed:
    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        self._size = counts.groups.size
        each = counts.groups.counts
        kept, weights = zip(*map(binomial_rule, each.skipped.tolist()), strict=True)
        z, group = np.concatenate(kept), np.repeat(np.arange(len(kept)), [*map(len, kept)])
        e, c, m = each.errors[group], each.correct[group], each.skipped[group]
        wrong, right = e + z, c + m - z
        self._items = each.responses + each.skipped

        longest = int(self._items.max())
        self._offsets, rising = rising_rule(longest)
        self._tables: list[tuple[slice, Floats]] = []
        entries, used = np.empty((len(z), len(_SIGNS)), np.int32), 0
        for column, lengths in enumerate([wrong, right, wrong + right, c, m - z, e, z]):
            occurs = np.bincount(lengths, minlength=longest + 1) > 0
            entries[:, column] = used + (np.cumsum(occurs) - 1)[lengths]
            self._tables.append((slice(used, used := used + int(occurs.sum())), rising[occurs]))
        starts = np.arange(0, entries.size + 1, len(_SIGNS), dtype=np.int32)
        self._entries = scipy.sparse.csr_array((np.ones(entries.size), entries.ravel(), starts))
        self._uses = self._entries.T

        # Counting the orders of the answers makes each group's sum a probability, which needs no
        # rescaling. The count is taken out again, so the log-likelihood has no such constant.
        log_factorial = scipy.special.gammaln(np.arange(longest + 1) + 1.0)
        log_orders = log_factorial[wrong + right] - log_factorial[[e, c, z, m - z]].sum(0)
        self._log_weights = (log_orders + np.log(np.concatenate(weights)))[:, None]
        parts = log_factorial[[each.errors, each.correct, each.skipped]].sum(0)
        self._constant = self._size @ (log_factorial[self._items] - parts)

        self._group, self._wrong = group, wrong.astype(float)
        self._sum = scipy.sparse.csr_array((np.ones(len(z)), (group, np.arange(len(z)))))
        self._batch = max((1 << 17) // len(z), 8)

    def log_likelihood(self, theta: Floats) -> Floats:
        """The log-likelihood at each row of ``theta``."""
        values = np.empty(len(theta))
        for rows in blocks(len(theta), self._batch):
            values[rows] = self._size @ np.log(self._expand(theta[rows])[2])
        return values - self._constant

    def with_gradient(self, theta: Floats) -> tuple[Floats, Floats]:
        values, gradient = np.empty(len(theta)), np.empty(theta.shape)
        for rows in blocks(len(theta), self._batch):
            factors, terms, sums = self._expand(theta[rows])
            values[rows] = self._size @ np.log(sums)
            terms *= (self._size[:, None] / sums)[self._group]
            uses = self._uses @ terms
            by_table = np.array([table.T @ uses[part] for part, table in self._tables])
            by_log = (np.tensordot(_SIGNS, by_table, (0, 0)) / factors).sum(1) * factors[:, 0]
            mu = scipy.special.expit(theta[rows, ::2].T)
            gradient[rows, ::2] = (by_log[::3] * (1 - mu) - by_log[1::3] * mu).T
            gradient[rows, 1::2] = (by_log[::3] + by_log[1::3] + by_log[2::3]).T
        return values - self._constant, gradient

    def rates(self, theta: Floats, weights: Floats) -> Rates:
        """Each group's error rate: Beta(a_p + E + z, b_p + C + M − z), mixed over z."""
        first, second = np.empty((2, len(theta), len(self._size)))
        by_wrong, by_square = (self._sum.multiply(self._wrong**power).tocsr() for power in (1, 2))
        for rows in blocks(len(theta), self._batch):
            _, terms, sums = self._expand(theta[rows])
            first[rows], second[rows] = (by_wrong @ terms / sums).T, (by_square @ terms / sums).T
        a, b = shapes(theta[:, :1], theta[:, 1:2])
        total = a + b + self._items
        mean = (a + first) / total
        spread = np.maximum(second - first**2, 0)
        return Rates(weights, mean, (mean * (1 - mean) + spread / total) / (total + 1))

    def _expand(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """The factors that stand for the nine rising factorials, the terms, and their sums."""
        a, b = shapes(theta[:, ::2].T, theta[:, 1::2].T)
        bases = np.stack([a, b, a + b], axis=1).reshape(9, 1, -1)
        factors: np.ndarray = np.maximum(bases, _TINY) + self._offsets[:, None]
        logs = np.tensordot(_SIGNS, np.log(factors), 1)
        tables = np.empty((self._entries.shape[1], len(theta)))
        for (part, table), own in zip(self._tables, logs, strict=True):
            np.matmul(table, own, out=tables[part])
        terms = self._entries @ tables
        terms += self._log_weights
        np.exp(terms, out=terms)
        return factors, terms, np.maximum(self._sum @ terms, _TINY)


def natural(theta: Floats) -> Floats:
    """The values of ``NAMES`` at θ."""
    values = np.exp(theta)
    values[..., ::2] = scipy.special.expit(theta[..., ::2])
    return values


def reverse_conditioning(x: Floats) -> Floats:
    """Switch between θ and coordinates in which the likelihood's ridge is nearly straight.

    They replace the three logit μ by the logits of the share of items answered, the share of
    errors among the rest, and the share of errors among the answered. The data fix the first and
    last. This is Bayes' rule on a 2 × 2 table, so the function is its own inverse.
    """
    log_share = scipy.special.log_expit
    answered, unanswered = log_share(x[:, 0]), log_share(-x[:, 0])
    wrong = answered + log_share(x[:, 4]), unanswered + log_share(x[:, 2])
    right = answered + log_share(-x[:, 4]), unanswered + log_share(-x[:, 2])
    theta = x.copy()
    theta[:, 0] = np.logaddexp(*wrong) - np.logaddexp(*right)
    theta[:, 2], theta[:, 4] = right[0] - right[1], wrong[0] - wrong[1]
    return theta


def on_ridge(counts: Counts, skipped_log_odds: Floats, log_tau: Floats) -> Floats:
    """Points that match the observed totals, given the odds of error among the skipped items."""
    errors, correct, skipped = counts.errors.sum(), counts.correct.sum(), counts.skipped.sum()
    x = np.empty((len(log_tau), 6))
    x[:, 0] = np.log((errors + correct + 0.5) / (skipped + 0.5))
    x[:, 2] = skipped_log_odds
    x[:, 4] = np.log((errors + 0.5) / (correct + 0.5))
    x[:, 1::2] = log_tau
    return reverse_conditioning(x)
