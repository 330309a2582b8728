import sys

from benchmarks.coach import calibration, playouts, reviews
from benchmarks.commands import arena, start
from benchmarks.endurance import endurance
from benchmarks.engine import engine
from benchmarks.host import crowds, hard_bots, speed
from benchmarks.nuisances import nuisances
from benchmarks.web import web

BENCHMARKS = {
    run.__name__: run
    for run in (
        engine,
        start,
        arena,
        speed,
        crowds,
        hard_bots,
        nuisances,
        web,
        endurance,
        playouts,
        reviews,
        calibration,
    )
}

if set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"Name any of: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
    sys.stdout.flush()
