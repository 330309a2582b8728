"""A test of two loss rates that stops as soon as it knows the answer.

Each deal gives one number: +1 if only the new bot lost it, -1 if only the old one did, and 0
otherwise. Two hypotheses about the mean of these numbers, "better by the margin" and "worse by the
margin", are each weighed against "no difference". After every deal the test works out how much
likelier the results so far are under each hypothesis than under no difference. If that ratio rises
above an upper bound, the hypothesis is the verdict. If it falls below a lower bound, the hypothesis
is ruled out for good, and when both are ruled out the verdict is "same". The bounds allow for
looking after every deal, which would spoil a test of fixed length.

This is Sobel and Wald's pair of sequential probability ratio tests. As in fastchess, the
likelihoods are those of a normal distribution with the variance seen so far.
"""

from math import log, sqrt
from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal["better", "worse", "same", "undecided"]

ERROR = 0.05
# The two hypotheses share the chance of finding a difference between equal bots.
_FALSE_ALARM = ERROR / 2
# The chance of missing a real difference is set lower, because the variance is only estimated.
_MISS = 0.7 * ERROR
_UPPER_BOUND = log((1 - _MISS) / _FALSE_ALARM)
_LOWER_BOUND = log(_MISS / (1 - _FALSE_ALARM))


class SequentialTest:
    def __init__(self, margin: float) -> None:
        self.verdict: Verdict = "undecided"
        self.deals = 0
        self._margin = margin
        self._sum = 0
        self._sum_of_squares = 0
        # Each hypothesis that is not yet ruled out is kept with the mean that it predicts.
        self._hypotheses: dict[Verdict, float] = {"better": -margin, "worse": margin}

    @property
    def difference(self) -> float:
        """Return the new bot's loss rate minus the old one's."""
        return self._sum / max(self.deals, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Return a 95% interval for the difference, which allows for the test's early end.

        It is Robbins's confidence sequence with a normal mixture, which holds at all deals at once.
        """
        if not self.deals:
            return -1, 1
        spread = self._spread
        # This makes the interval narrowest where tests tend to end.
        scale = (spread / self.deals / self._margin) ** 2
        width = sqrt((spread + scale) * log((spread + scale) / (scale * ERROR**2))) / self.deals
        return max(-1, self.difference - width), min(1, self.difference + width)

    @property
    def _spread(self) -> float:
        """Return the sum of the squared deviations from the mean."""
        # The 2 is as if one deal had gone each way, so that early luck cannot make this tiny.
        return self._sum_of_squares - self._sum * self.difference + 2

    def add(self, difference: int) -> None:
        """Count one deal, given as the new bot's losses in it minus the old one's."""
        self.deals += 1
        self._sum += difference
        self._sum_of_squares += difference * difference
        variance = self._spread / self.deals
        for verdict, mean in list(self._hypotheses.items()):
            log_ratio = mean * (self._sum - self.deals * mean / 2) / variance
            if log_ratio >= _UPPER_BOUND:
                self.verdict = verdict
            elif log_ratio <= _LOWER_BOUND:
                del self._hypotheses[verdict]
        if not self._hypotheses:
            self.verdict = "same"
