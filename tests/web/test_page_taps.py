"""Taps that are late, doubled or stalled, and the browser's own buttons and keys."""

from playwright.sync_api import expect

from tests.support.browser import HeldLink
from tests.support.taps import MIDDLE, double_tap, middle_of, set_time, time_stopped

ALONE = ["--web", "--players", 4, "--bots", 3, "--seed", "g1"]


def test_a_double_tap_on_remove_or_kick_acts_once(nlk, visit):
    host = nlk.host(*ALONE)
    ann = visit(host.url).enter("Ann")
    page = ann.page
    ann.tap("bots")
    assert double_tap(ann, 'dialog [data-action="remove_bot"] >> nth=2') == ["remove_bot"]
    expect(page.locator('[data-action="remove_bot"]')).to_have_count(2)
    ann.close_dialog()

    visit(host.url).enter("Bob")
    ann.see("Bob")
    ann.open_dialog("owner")
    assert double_tap(ann, '[data-action="ask_to_kick"]') == ["ask_to_kick"]
    assert double_tap_on_confirm(ann) == ["confirm"]


def double_tap_on_confirm(owner):
    owner.see("Bob will be kept away")
    page, spot = owner.page, middle_of(owner, '[data-action="confirm"]')
    with time_stopped(page) as sent:
        page.touchscreen.tap(*spot)
        page.wait_for_selector('[data-action="confirm"]', state="hidden")
        page.touchscreen.tap(*spot)
    return sent


def test_a_tap_meant_for_skip_does_not_play_take_even_if_it_is_doubled(nlk, visit):
    ann = visit(nlk.host(*ALONE).url).enter("Ann")
    page = ann.page
    ann.start()
    ann.play_until(lambda moves: "take" in moves)
    ann.tap("menu")
    ann.tap("slower")
    ann.until_served()
    ann.close_dialog()
    ann.set_rest(400)
    page.reload()
    skip = ann.watch_for('[data-action="skip"]')

    while True:
        assert ann.moves()
        spot, turn = middle_of(ann, ".suggested"), page.get_attribute(".suggested", "data-turn")
        with time_stopped(page) as sent:
            page.touchscreen.tap(*spot)
            page.wait_for_selector(f'.suggested:not([data-turn="{turn}"])')
            declines = page.locator("#answers [data-move]")
            if is_there := bool(declines.count() and skip.count()):
                # Skip stood here until this instant. The second tap lands after the rest is over.
                spot = declines.evaluate(MIDDLE)
                set_time(page, 300)
                page.touchscreen.tap(*spot)
                set_time(page, 450)
                expect(declines).to_be_enabled()
                page.touchscreen.tap(*spot)
        assert sent == ["move"]
        if is_there:
            break
    ann.play(declines.get_attribute("data-move"))  # A tap that is meant for it does play it.


def test_a_tap_on_a_stalled_link_is_delivered_once_or_refused_in_words(nlk, visit):
    ann = visit(nlk.host("--web", "--players", 6, "--bots", 1).url)
    page, link = ann.page, HeldLink(ann.page)
    ann.enter("Ann").tap("bots")
    bots = page.locator('[data-action="remove_bot"]')
    ann.until_served()
    link.hold()
    ann.tap("add_easy_bot")
    expect(page.locator("#dialog-banner")).to_contain_text("No connection")
    expect(bots).to_have_count(2)  # The page has replaced the socket by itself.
    expect(page.locator("#dialog-banner")).to_be_empty()
    ann.close_dialog()

    refusal = ann.watch_for("#remarks", "Your last tap did not get through.")
    link.hold()
    with time_stopped(page):
        page.locator('[data-action="fill"]').dispatch_event("click")
        page.wait_for_selector(".tapped")
        set_time(page, 13_000)
        link.to_page.close()
        expect(refusal).to_be_attached()
    ann.say("Done")
    expect(page.locator("#chat")).to_contain_text("Done")
    assert (page.locator(".avatar svg").count(), page.locator(".pile").count()) == (2, 0)


def test_back_and_escape_close_a_sheet_and_the_page_tells_of_the_hosts_end(nlk, visit):
    host = nlk.host("--web")
    ann = visit(host.url + "?table=den").enter("Ann")
    page, chat = ann.page, ann.page.locator("#talking")

    def is_at_table(name):
        page.wait_for_function("() => history.state === null")
        return page.url.endswith(f"/?table={name}") and page.locator(".seat.own").is_visible()

    ann.open_dialog("rules")
    page.go_back()
    page.wait_for_selector("dialog[open]", state="detached")
    assert is_at_table("den")
    page.click("#open-chat")
    page.go_back()
    expect(chat).to_be_hidden()
    assert is_at_table("den")

    page.click("#open-chat")
    page.locator("#line").dispatch_event("keydown", {"key": "Escape", "isComposing": True})
    assert chat.is_visible()
    page.keyboard.press("Escape")
    expect(chat).to_be_hidden()

    # A sheet that leads elsewhere leaves no entry with the old address behind.
    ann.open_dialog("tables")
    ann.tap("new_table")
    page.get_by_label("The table's name").fill("attic")
    page.get_by_role("button", name="OK").click()
    ann.see("Table attic")
    page.wait_for_selector("dialog[open]", state="detached")
    assert is_at_table("attic")

    host.terminate()
    expect(page.locator("#banner")).to_contain_text("The host was shut down.")


def test_a_second_tab_asks_before_another_name_abandons_the_game(nlk, visit):
    ann = visit(nlk.host(*ALONE).url)
    first, second = ann.page, ann.open()
    second.wait_for_selector("form")
    first.bring_to_front()
    ann.enter("Ann").start()
    moves = ann.moves()

    ann.page = second
    second.bring_to_front()
    ann.type_name("Anna")
    ann.see("You are in a game as Ann.")
    second.get_by_role("button", name="Back to that game").click()
    assert ann.moves() == moves
    expect(second.locator(".seat.own .name")).to_have_text("Ann")


def test_the_tutorial_goes_on_from_its_step_after_a_reload(nlk, visit):
    ann = visit(nlk.host("--web").url)
    page = ann.page
    page.get_by_role("textbox").fill("Ann")
    page.get_by_role("button", name="Learn").click()
    assert "take" in ann.tutorial_steps()  # This stops at that step.
    lesson, address = page.text_content("#task"), page.url
    page.reload()
    expect(page.locator("#task")).to_have_text(lesson)
    assert (page.url, next(ann.tutorial_steps())) == (address, "take")
