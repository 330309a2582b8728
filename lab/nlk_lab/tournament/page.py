"""A tournament's results as one HTML page, with no script and nothing fetched."""

from collections import Counter
from html import escape

from nlk_lab.runner.run import ForfeitRecord
from nlk_lab.tournament.ratings import MEAN_RATING
from nlk_lab.tournament.report import COLUMNS, Summary, figures
from nlk_lab.tournament.standings import Standing
from nlk_net.game.rules import changed_options

_FORFEITS_SHOWN = 5  # of each bot
_STYLE = """
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem; color: #1b2126; background: #fff;
  font: 15px/1.4 system-ui, sans-serif; }
h2 { margin: 2rem 0 .3rem; } p { margin: .3rem 0 .8rem; color: #4c565f; }
section { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .6rem; text-align: right; white-space: nowrap; }
thead th { color: #4c565f; font-weight: 400; }
.name { max-width: 16rem; overflow: hidden; text-align: left; text-overflow: ellipsis; }
.ratings { width: 100%; } .ratings tbody tr { border-top: 1px solid #e3e7ea; }
.drawn { width: 40%; min-width: 10rem; padding: 0 1rem; }
.why { text-align: left; white-space: normal; }
svg { display: block; width: 100%; height: 1.9rem; overflow: visible; }
.mean { stroke: #b9c1c8; } .range { stroke: #1c6ea4; stroke-width: 3; } circle { fill: #0d3d5c; }
.grid td, .grid thead th { min-width: 1.6rem; padding: .25rem .2rem; font-size: .8rem;
  text-align: center; }
.grid td { border: 1px solid #fff; }
pre { padding: .6rem; overflow-x: auto; background: #f3f5f6; } summary { cursor: pointer; }
"""


def page(summary: Summary, lost_beside: Counter[tuple[int, int]]) -> bytes:
    ranked = [each for each in summary.standings if each.interval and not each.disqualified]
    rules = ", ".join(changed_options(summary.rules)) or "standard"
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>NLK tournament</title><style>{_STYLE}</style>
<h1>NLK tournament</h1><p>{escape(summary.heading)}. Rules: {escape(rules)}.</p>
<h2>Ratings</h2>
<p>400 points more means a tenth of the losses. The grey line is the mean, {MEAN_RATING}.</p>
<section>{_ratings(summary.standings, ranked)}</section>
<h2>Who beats whom</h2>
<p>Of the games that one of the two lost while both sat at the table, the percentage in which the
row's bot was safe. Blue is over half.</p>
<section>{_grid(ranked, lost_beside)}</section>
<h2>Forfeits</h2>
{"".join(_forfeits(each, summary.forfeit_records) for each in summary.standings) or "<p>None.</p>"}
</html>""".encode(errors="replace")


def _name(standing: Standing) -> str:
    return f'<th class="name"><bdi>{escape(standing.name)}</bdi>'


def _ratings(standings: list[Standing], ranked: list[Standing]) -> str:
    ends = [MEAN_RATING - 1, MEAN_RATING + 1, *(e for each in ranked for e in each.interval or ())]
    least, most = min(ends), max(ends)

    def x(rating: float) -> str:
        return f"{(rating - least) / (most - least):.1%}"

    rows = []
    for place, each in enumerate(standings, 1):
        if each.disqualified or each.rating is None or not each.interval:
            why = f"Disqualified: it {each.disqualified}" if each.disqualified else "No games"
            cells = f'<td class="why" colspan="{len(COLUMNS) + 1}">{escape(why)}'
            rows.append(f"<tr><td>{_name(each)}{cells}")
            continue
        (low, high), mean = map(x, each.interval), x(MEAN_RATING)
        drawing = (
            f'<svg aria-hidden="true"><line class="mean" x1="{mean}" x2="{mean}" y2="100%"/>'
            f'<line class="range" x1="{low}" x2="{high}" y1="50%" y2="50%"/>'
            f'<circle cx="{x(each.rating)}" cy="50%" r="4"/></svg>'
        )
        cells = "".join(f"<td>{text}" for text in figures(each))
        rows.append(f'<tr><td>{place}{_name(each)}<td class="drawn">{drawing}{cells}')
    head = '<th><th class="name">Bot<th>' + "".join(f"<th>{title}" for title in COLUMNS)
    return f'<table class="ratings"><thead><tr>{head}<tbody>{"".join(rows)}</table>'


def _grid(ranked: list[Standing], lost_beside: Counter[tuple[int, int]]) -> str:
    def cell(row: int, column: int) -> str:
        wins, losses = lost_beside[column, row], lost_beside[row, column]
        if not wins + losses:
            return "<td>"
        share = wins / (wins + losses)
        # A few games say little, and so get little colour.
        strength = 1.3 * abs(wins - losses) / (wins + losses + 4) / 2
        colour = f"rgb({'28 110 164' if share > 0.5 else '214 96 34'}/{strength:.0%})"
        return f'<td style="background:{colour}" title="{wins} to {losses}">{100 * share:.0f}'

    head = "".join(f"<th>{place}" for place in range(1, len(ranked) + 1))
    rows = (
        f"<tr><th>{place}{_name(row)}{''.join(cell(row.entrant, each.entrant) for each in ranked)}"
        for place, row in enumerate(ranked, 1)
    )
    return f'<table class="grid"><thead><tr><th><th>{head}<tbody>{"".join(rows)}</table>'


def _forfeits(standing: Standing, records: list[ForfeitRecord]) -> str:
    own = [record for record in records if record.bot == standing.entrant]
    parts = [f"<h3><bdi>{escape(standing.name)}</bdi>: {len(own):,}</h3>"] * bool(own)
    for record in own[:_FORFEITS_SHOWN]:
        where = [f"Position: {record.position}", f"For nlk retry: {record.file}"] * bool(
            record.file
        )
        details = escape("\n".join([record.details, *where]).strip())
        title = escape(f"Game {record.game}: it {record.reason}")
        parts.append(f"<details><summary>{title}</summary><pre>{details}</pre></details>")
    more = ["<p>The rest are in results.jsonl.</p>"] * (len(own) > _FORFEITS_SHOWN)
    return "".join(parts + more)
