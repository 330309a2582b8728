"""The page's links, and the attributes that scripts and tests rely on."""

from nlk_net.game import Replay
from tests.release import page as pages
from tests.release.bare_client import connect_with_tls

pytestmark = pages.needs_chromium
REVIEW = '[data-action="review"]'
PACK = {rank + suit for rank in ("7", "8", "9", "10", "J", "Q", "K", "A") for suit in "CDHS"}


def test_a_game_is_played_and_reviewed_by_the_attributes(nlk):
    flags = ["--players", 4, "--bots", 3, "--seed", "g1"]
    host = nlk.host("--web", "--data", "store", *flags)
    with pages.browser_page() as page:
        pages.enter(page, host.url, "Ann")
        pages.begin_a_game(page)
        while not any(move.startswith("beat ") for move in pages.offered_moves(page)):
            pages.play_a_move(page)
        moves = pages.offered_moves(page)
        cards = page.eval_on_selector_all("[data-card]", "all => all.map(e => e.dataset.card)")
        beat = next(move for move in moves if move.startswith("beat "))
        page.click(f'[data-move="{beat}"]')
        pages.play_to_the_end(page)
        page.click(REVIEW)
        page.wait_for_selector(pages.READY, state="detached")

    assert {move.removeprefix("beat ") for move in moves} - {"take"} <= set(cards) <= PACK
    nlk.start("admin", "export", "games", "--data", "store").finish()
    (record,) = (nlk.folder / "games").iterdir()
    replay = Replay.from_record(record.read_bytes())
    assert beat in replay.moves


def test_a_link_leads_to_its_table(nlk):
    host = nlk.host("--web", "--tls")
    with (
        pages.browser_page() as page,
        connect_with_tls(host.port) as bob,
        connect_with_tls(host.port) as dan,
    ):
        for client, name, table in [(bob, "Bob", "main"), (dan, "Dan", "den")]:
            client.say("hello", protocol=1, name=name)
            client.say("join", table=table)
            client.catch_up()

        def follow(query, name, witness):
            """Return who sits at the witness's table after a new visitor, and how many watch."""
            page.goto("about:blank")
            page.context.clear_cookies()
            witness.catch_up()
            pages.enter(page, host.url + query, name)
            table = witness.until("table")
            return [player["name"] for player in table["players"]], table.get("watchers", 0)

        assert follow("", "Ann", bob) == (["Bob", "Ann"], 0)
        assert follow("?table=den", "Eve", dan) == (["Dan", "Eve"], 0)
        assert follow("?watch", "Ida", bob) == (["Bob", "Ann"], 1)
        assert follow("?table=den&watch=1", "Uma", dan) == (["Dan", "Eve"], 1)
