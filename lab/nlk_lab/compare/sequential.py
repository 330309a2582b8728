"""A test that stops as soon as it knows.

It is Sobel and Wald's pair of sequential probability ratio tests: "no difference" against "better
by the margin", and against "worse by the margin". As in fastchess, the likelihoods are those of a
normal distribution with the variance seen so far.
"""

from math import log
from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal["better", "worse", "same", "undecided"]

ERROR = 0.05
# The second is tighter than Wald's bound for that error, since the variance is only estimated.
_ALPHA, _BETA = ERROR / 2, 0.7 * ERROR
_DIFFERENT, _NOT_DIFFERENT = log((1 - _BETA) / _ALPHA), log(_BETA / (1 - _ALPHA))


class SequentialTest:
    def __init__(self, margin: float) -> None:
        self.verdict: Verdict = "undecided"
        self.deals = self._total = self._squares = 0
        self._open: dict[Verdict, float] = {"better": -margin, "worse": margin}

    @property
    def difference(self) -> float:
        return self._total / max(self.deals, 1)

    def add(self, difference: int) -> None:
        """Of one deal: the new bot's loss less the old one's."""
        self.deals += 1
        self._total += difference
        self._squares += difference * difference
        # As if one deal had gone each way, so that early luck does not make it tiny.
        variance = (self._squares - self._total * self.difference + 2) / self.deals
        for verdict, shift in list(self._open.items()):
            log_ratio = shift * (self._total - self.deals * shift / 2) / variance
            if log_ratio >= _DIFFERENT:
                self.verdict = verdict
            elif log_ratio <= _NOT_DIFFERENT:
                del self._open[verdict]
        if not self._open:
            self.verdict = "same"
