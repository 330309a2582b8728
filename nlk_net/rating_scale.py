"""The scale that tournaments, the host and the ladder share.

Each player has a weight, and at any table the chance that they are the loser is their share of the
weights there. The scale is Elo's, on which 400 points more means a tenth of the weight.
"""

from math import log

MEAN_RATING = 1500
POINTS_PER_LOG_WEIGHT = 400 / log(10)
