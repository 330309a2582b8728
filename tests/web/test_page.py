"""The page in Chromium, on plain HTTP under a name that is no secure context."""

import itertools
import json
import re

from playwright.sync_api import expect

from nlk_net.bots import analyse
from nlk_net.game import Game
from tests.support.browser import PHONE, HeldLink, covered
from tests.support.processes import ENTERS
from tests.support.taps import double_tap

ALONE = ["--web", "--players", 4, "--bots", 3, "--seed", "g1"]


def test_a_game_beside_a_terminal_through_a_reload_a_second_tab_and_a_killed_host(nlk, visit):
    flags = ["--web", "--players", 4, "--bots", 2, "--seed", "g1", "--password", "szia"]
    host = nlk.host(*flags)
    ann = visit(host.url)
    ann.type_name("<i>Ann")
    ann.page.get_by_label("Password").fill("szia")
    ann.page.keyboard.press("Enter")
    ann.see("<i>Ann")
    assert ann.page.evaluate("[isSecureContext, document.cookie]") == [False, ""]
    join = ["join", host.address, "--password", "szia", "--pace", 0, "--games", 1]
    bob = nlk.start(*join, "--name", "Bob", typing="say <img src=x>\n" + ENTERS)
    expect(ann.page.locator("#chat")).to_contain_text("<img src=x>")
    ann.start()
    moves = ann.play_until(lambda moves: "take" in moves)

    ann.page.reload()
    assert ann.moves() == moves
    first, ann.page = ann.page, ann.open()
    expect(first.get_by_role("alert")).to_contain_text("another tab")
    assert ann.moves() == moves

    host.kill()
    host.wait()
    ann.see("No connection")
    nlk.host(*flags, "--web-port", host.web_port, port=host.port)
    expect(ann.page.get_by_text("No connection")).to_have_count(0)
    assert ann.moves() == moves
    ann.play_until()
    ann.see("Game over")
    assert "The shuffle checks out." in bob.finish()
    asked = nlk.start("standings", host.address, "--all-time", "--json", "--password", "szia")
    assert "<i>Ann" in [player["name"] for player in json.loads(asked.finish())["players"]]


def test_a_socket_that_only_looks_open_is_replaced_and_the_keyboard_plays(nlk, visit):
    ann = visit(nlk.host(*ALONE).url)
    sockets = []
    ann.page.route_web_socket("**/ws?*", lambda ws: sockets.append(ws.connect_to_server()))
    ann.page.reload()
    ann.enter("Ann").start()
    moves = ann.moves()
    dead = sockets[-1]
    dead.on_message(lambda _: None)
    while sockets[-1] is dead:
        ann.page.wait_for_timeout(50)
    ann.page.wait_for_selector("#banner p", state="detached")
    assert ann.moves() == moves

    ann.settle()  # a redraw would take the focus away
    ann.page.focus(".suggested")
    for _ in range(3):
        turn = ann.page.get_attribute(".suggested", "data-turn")
        expect(ann.page.locator(".suggested:enabled")).to_be_focused()
        ann.page.keyboard.press("Enter")
        ann.page.wait_for_selector(f'.suggested:not([data-turn="{turn}"])')


def test_sheets_and_the_mark_on_a_card_need_no_answer_from_the_gateway(nlk, visit):
    ann = visit(nlk.host(*ALONE, "--turn-seconds", 3600).url)
    page, link = ann.page, HeldLink(ann.page)
    ann.enter("Ann")
    link.hold()
    for action, text in [
        ("rules", "This table plays the standard rules."),
        ("owner", "Lock the table"),
        ("ask_to_pause", "15 min"),
        ("tables", "New table"),
        ("invite", "Invite"),
    ]:
        ann.open_dialog(action)
        expect(page.get_by_role("dialog")).to_contain_text(text)
        ann.close_dialog()
    ann.tap("size_and_rules")
    page.get_by_label("A defender takes").select_option("all")
    page.get_by_role("button", name="OK").click()
    expect(page.locator("dialog .tapped")).to_have_text("OK")
    assert ann.view["dialog"] is None

    # The answers to the earlier taps must not bring their dialogs back.
    earlier_dialog = ann.watch_for("#dialog-title", "Menu")
    link.release()
    page.wait_for_selector("dialog[open]", state="detached")
    ann.see("take all")
    assert earlier_dialog.count() == 0

    ann.start()
    offered = ann.play_until(lambda moves: len([move for move in moves if "beat" in move]) > 1)
    moves = [move for move in offered if "beat" in move]
    first, second = (page.locator(f'[data-move="{move}"]') for move in moves[:2])
    link.hold()
    first.click()
    second.click()
    page.set_viewport_size({"width": 380, "height": 700})  # This draws the hand again.
    ann.open_dialog("rules")
    ann.settle()
    assert page.locator(".tapped").get_attribute("data-move") == moves[0]

    # The socket is lost with those taps, and the next one delivers them.
    link.to_page.close()
    while (ann.view["dialog"] or {}).get("name") != "rules":
        page.wait_for_timeout(10)
    expect(page.locator(f'#hand [data-card="{moves[0].split()[1]}"]')).to_have_count(0)


def remember_elements(page):
    page.evaluate("() => { window.known = new Set(document.querySelectorAll('*')) }")


def kept(page, selector):
    """Return for each element that matches whether it is one that was remembered."""
    return page.eval_on_selector_all(selector, "all => all.map(each => known.has(each))")


def test_an_update_keeps_the_elements_and_the_focus_that_it_does_not_concern(nlk, visit):
    ann = visit(nlk.host("--web", "--players", 4, "--bots", 1).url)
    page, sockets = ann.page, []

    def relay(to_page):
        to_page.connect_to_server()
        sockets.append(to_page)

    page.route_web_socket("**/ws?*", relay)
    page.reload()
    ann.enter("Ann")
    invite = page.locator('#buttons [data-action="invite"]')
    invite.focus()
    remember_elements(page)
    page.locator('[data-action="ready"]').dispatch_event("click")  # This moves no focus.
    page.wait_for_selector(".seat.own.ready")
    page.wait_for_selector('[data-action="unready"]')
    assert kept(page, ".seat") == [True] * 4
    assert kept(page, '[data-action="unready"], [data-action="invite"]') == [False, True]
    expect(invite).to_be_focused()

    numbers = itertools.count(1000)

    def show(cards, playable, new_lines, log):
        hand = [{"card": card, "trump": False, "unplayable": False, "move": None} for card in cards]
        for held in hand:
            if held["card"] in playable:
                move = f"lead {held['card']}"
                held["move"] = {"move": move, "turn": 1, "label": move, "suggested": False}
        lines = [{"number": next(numbers), "text": text, "tone": "plain"} for text in new_lines]
        update = {"lines": lines, "replace": False, "keep": 3}
        sockets[-1].send(json.dumps({"hand": hand, "log": update}))
        expect(page.locator("#log p")).to_have_text(log)

    log = ["takes", "leads", "takes"]
    show(["7C", "8C", "9C"], playable=["9C"], new_lines=log, log=log)
    nine = page.locator('[data-move="lead 9C"]')
    expect(nine).to_be_enabled()  # A card that has just come rests for a moment.
    nine.focus()
    remember_elements(page)
    show(["8C", "9C", "AS"], playable=["8C", "9C"], new_lines=["beats"], log=[*log[1:], "beats"])
    assert kept(page, "#hand [data-card]") == [True, True, False]
    assert kept(page, "#hand button") == [False, True]
    assert kept(page, "#log p") == [True, True, False]
    expect(nine).to_be_focused()


def test_the_page_counts_a_moves_time_down_by_itself(nlk, visit):
    host = nlk.host(*ALONE, "--turn-seconds", 3000)
    ann = visit(host.url).enter("Ann")
    ann.start()
    assert ann.moves()
    clock, seconds = ann.page.locator("#clock"), re.compile(r"^\d{3,4} s$")
    expect(clock).to_have_text(seconds)
    host.kill()
    ann.see("No connection")
    expect(clock).not_to_have_text(clock.inner_text())
    expect(clock).to_have_text(seconds)


def test_nine_seats_and_forty_cards_fit_a_phone_either_way_up(nlk, visit):
    host = nlk.host("--web", "--players", 9, "--bots", 8, "--seed", "g1")
    ann = visit(host.url, locale="uk-UA").enter("Олександра")
    ann.see("Готово")
    ann.start()
    ann.play_until(lambda moves: "take" in moves)
    ann.crowd()
    for width, height in [(360, 640), (640, 360)]:
        ann.resize(width, height)
        # The reactions give way to so large a hand.
        needed = ".seat .pile, [data-move], [data-action]:not(#reactions *), .pair .card:last-child"
        assert (covered(ann.page, needed), ann.page.locator(".held-card").count()) == ([], 40)
        assert ann.page.evaluate("document.documentElement.scrollWidth") == width


def test_a_gateway_elsewhere_with_dialogs_lessons_travel_and_a_television(nlk, visit):
    host = nlk.host("--seed", "g1")
    web = nlk.start("web", host.address, "--bind", "127.0.0.1", "--web-port", 0)
    url = web.read_until(r"open:\n +(\S+)")[1]
    ann = visit(f"{url}?table=den", pace=0.25)
    ann.enter("Ann").see("Table den")
    ann.tap("menu")
    ann.tap("lessons")
    ann.close_dialog()
    television = visit(f"{url}?table=den&watch", (1280, 720), pace=0.25, reduced_motion="reduce")
    television.enter("TV").see(f"{ann.url}")
    television.page.evaluate("() => { Element.prototype.animate = () => { throw Error('moved') } }")

    ann.tap("size_and_rules")
    ann.page.get_by_label("A defender takes").select_option("all")
    ann.page.get_by_role("button", name="OK").click()
    television.see("picks up the whole table")
    ann.page.click("#open-chat")
    ann.page.keyboard.type("Szia!\n")
    expect(television.page.locator("#chat")).to_contain_text("Szia!")
    ann.page.click("#close-chat")
    lesson = ann.watch_for("#lesson", "Get rid of your cards")
    flight = ann.watch_for(".flying")
    ann.start("fill")
    expect(lesson).to_be_attached()
    expect(flight).to_be_attached()
    assert ann.moves()  # the game stands still at her decision
    television.page.wait_for_selector(".pile")
    # In one step, since the television may still be redrawing that button at each move.
    television.page.evaluate("document.querySelector('[data-action=skip]').click()")
    ann.open_dialog("ask_to_leave")
    ann.tap("quit")
    expect(ann.page.get_by_role("textbox", name="Your name")).to_have_value("Ann")
    television.see("Game over")


def best_move(view):
    """From the open hands on the page, whose first seat is the player's."""
    seats, centre = view["seats"], view["centre"]
    hands = [[held["card"] for held in view["hand"]], *(seat["cards"] for seat in seats[1:])]
    roles = [seat["role"] for seat in seats]
    piles = ["out" if r == "out" else ",".join(h) or "-" for h, r in zip(hands, roles, strict=True)]
    bout = ",".join(centre["cards"]) or "-"
    fields = [
        "/".join(piles),
        bout,
        centre["trump"],
        0,
        roles.index("attacks"),
        roles.index("defends"),
    ]
    return next(iter(analyse(Game.from_text(f"2 {' '.join(map(str, fields))} 0 0 -"))))


def test_a_lost_game_is_reviewed_and_played_on_at_phone_size(nlk, visit):
    ann = visit(nlk.host(*ALONE, "--seed", "r48").url).enter("Ann")
    ann.start()
    ann.play_until()
    ann.see("You lose.")
    ann.tap("review")
    # The button for the next page gives its place to another.
    assert double_tap(ann, '#buttons :text-is("Show the mistakes")') == ["answer"]
    ann.see("Better: ")
    ann.see("proved safe")
    ann.page.reload()
    ann.page.get_by_role("button", name="Play on").click()
    finished = ann.page.get_by_role("button", name="Back to the review")
    while ann.page.wait_for_selector('[data-move]:enabled, #buttons :text("Back to")'):
        if finished.count():
            break
        assert ann.page.locator(".suggested").count() == 0  # The usual move was the mistake.
        ann.play(best_move(ann.view_of_decision()))
    ann.see("You survived from there!")
    finished.click()
    assert ann.page.evaluate("document.documentElement.scrollWidth") == 360
    ann.page.get_by_role("button", name="Close").click()
    ann.see("Rematch")


def test_a_television_follows_the_ladder_and_shows_its_standings(nlk, visit):
    host = nlk.host("--web", "--ladder", "--seed", "g1")
    television = visit(host.url + "?table=ladder&watch").enter("TV")
    play = ["bot", host.address, "--table", "ladder", "--games", 2]
    bots = [nlk.start(*play, "--name", name) for name in "ABCD"]
    for bot in bots:
        bot.finish()  # until then, a next game could push the last one's end out of the log
    expect(television.page.locator("#log")).to_contain_text("Game over")
    television.open_dialog("standings")
    television.see("The ladder:")
    assert television.page.url.endswith("?table=ladder&watch=1")


def test_a_warning_and_a_pause_are_in_front_of_a_dialog_and_the_chat(nlk, visit):
    host = nlk.host("--web", "--players", 4, "--bots", 2, "--turn-seconds", 3600)
    ann = visit(host.url).enter("Ann")
    bob = nlk.start("join", host.address, "--name", "Bob", "--pace", 0)
    bob.read_until("Waiting for")
    ann.open_dialog("owner")
    ann.tap("ask_to_pause")
    ann.tap("pause", "30")
    bob.read_until("Ann has paused the table. 30:00 left.")
    ann.see("You have paused the table.")
    for width, height in [(640, 360), (1280, 720), PHONE]:
        ann.resize(width, height)
        assert covered(ann.page, ".seat .avatar, .seat .name, #banner button") == []
    ann.page.click("#open-chat")
    expect(ann.page.locator("#chat-banner [role=timer]")).to_contain_text("29:")
    bob.type("\n")
    ann.page.locator("#chat-banner").get_by_role("button", name="Resume").click()
    expect(ann.page.locator("#chat-banner")).to_contain_text("you will lose your seat")
    assert ann.page.locator('[data-action="ready"]').count() == 1
    ann.page.click("#close-chat")
    ann.open_dialog("rules")
    assert ann.page.locator('[data-action="ready"]').count() == 1
    ann.page.get_by_role("dialog").get_by_role("button", name="Ready").click()
    bob.read_until("First cards")
