import sys

from benchmarks.coach import calibration, playouts, reviews
from benchmarks.commands import arena, start
from benchmarks.contests import intervals, learning, tournament, verdicts
from benchmarks.endurance import endurance
from benchmarks.engine import engine
from benchmarks.host import crowds, hard_bots, speed
from benchmarks.nuisances import nuisances
from benchmarks.web import web

_HOST = speed, crowds, hard_bots, nuisances, web, endurance
_BOTS = engine, playouts, reviews, calibration, arena, verdicts, intervals, tournament, learning
BENCHMARKS = {run.__name__: run for run in (start, *_HOST, *_BOTS)}

if set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"Name any of: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
    sys.stdout.flush()
