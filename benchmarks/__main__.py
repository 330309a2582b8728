"""Run the benchmarks that are named on the command line, or else all of them."""

import argparse
import sys
from functools import partial
from pathlib import Path

from benchmarks.coach import calibration, playouts, reviews
from benchmarks.commands import arena, start
from benchmarks.contests import intervals, large_tournament, learning, tournament, verdicts
from benchmarks.endurance import endurance
from benchmarks.engine import engine
from benchmarks.expert_match import expert_match
from benchmarks.expert_training import train_expert
from benchmarks.host import crowds, hard_bots, speed
from benchmarks.host_ratings import host_ratings
from benchmarks.nuisances import nuisances
from benchmarks.page_load import page_load
from benchmarks.reasons import facts
from benchmarks.records import records
from benchmarks.web import VISITORS, web
from benchmarks.web_nuisances import hints, web_nuisances
from nlk_client.web.admission import MAX_VISITS

_HOST = speed, crowds, hard_bots, nuisances, web, web_nuisances, hints, page_load, endurance
_BOTS = engine, playouts, arena, learning
_CONTESTS = verdicts, intervals, host_ratings, tournament, large_tournament
_COACH = reviews, calibration, facts
BENCHMARKS = {run.__name__: run for run in (start, records, *_HOST, *_BOTS, *_CONTESTS, *_COACH)}
# The match is very long, and training changes the product. So they run only when they are named.
_BY_DEFAULT = list(BENCHMARKS)
BENCHMARKS["expert_match"] = expert_match
BENCHMARKS["train_expert"] = train_expert

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
parser.add_argument("--visitors", type=int, default=VISITORS, help="for web: how many play")
parser.add_argument(
    "--beside",
    type=Path,
    metavar="FOLDER",
    help="for web and page_load: also run release ab7dc93, which make installs if this is "
    ".venv/release-ab7dc93",
)
options = parser.parse_args()
if any(name not in BENCHMARKS for name in options.names):
    parser.error(f"Name any of: {', '.join(BENCHMARKS)}.")
if not 4 <= options.visitors <= MAX_VISITS:
    parser.error(f"Give from 4 to {MAX_VISITS} visitors. For more, raise the gateway's MAX_VISITS.")
if options.beside and not (options.beside / "bin" / "nlk").exists():
    parser.error(f"{options.beside} is no virtual environment with nlk in it.")

BENCHMARKS["web"] = partial(web, options.visitors, options.beside)
BENCHMARKS["page_load"] = partial(page_load, options.beside)
for name in options.names or _BY_DEFAULT:
    BENCHMARKS[name]()
    sys.stdout.flush()
