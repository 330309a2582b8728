"""Run the benchmarks that are named on the command line, or else all of them."""

import sys

from benchmarks.coach import calibration, playouts, reviews
from benchmarks.commands import arena, start
from benchmarks.contests import intervals, learning, tournament, verdicts
from benchmarks.endurance import endurance
from benchmarks.engine import engine
from benchmarks.host import crowds, hard_bots, speed
from benchmarks.nuisances import nuisances
from benchmarks.records import records
from benchmarks.web import web
from benchmarks.web_nuisances import hints, web_nuisances

_HOST = speed, crowds, hard_bots, nuisances, web, web_nuisances, hints, endurance
_BOTS = engine, playouts, reviews, calibration, arena, verdicts, intervals, tournament, learning
BENCHMARKS = {run.__name__: run for run in (start, records, *_HOST, *_BOTS)}

names = sys.argv[1:] or list(BENCHMARKS)
if any(name not in BENCHMARKS for name in names):
    sys.exit(f"Name any of: {', '.join(BENCHMARKS)}.")
for name in names:
    BENCHMARKS[name]()
    sys.stdout.flush()
