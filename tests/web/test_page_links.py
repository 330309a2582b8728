"""On the page: the link's key, Invite, a private table, and a second device."""

from playwright.sync_api import expect

from tests.web.test_page_views import inaccessible, overflows

_NOTE_COPIES = "addEventListener('copy', () => { window.copied = `${getSelection()}` })"
_SHARE_SHEET = "() => { navigator.share = async ({url}) => { window.shared = url } }"


def test_the_key_outlasts_a_reload_and_invite_passes_on_the_public_link(nlk, internet, visit):
    host = internet.host()
    stranger = visit(host.local_link.partition("#")[0])
    stranger.type_name("Eve")
    stranger.see("This game is by invitation")
    assert stranger.page.locator("[type=password]").count() == 0

    requests = []
    anna = visit(host.local_link)
    anna.page.on("request", lambda request: requests.append(f"{request.url} {request.headers}"))
    anna.enter("Anna").page.goto(anna.url.partition("#")[0])
    expect(anna.page).to_have_url(anna.url)
    assert requests
    assert [request for request in requests if host.key in request] == []
    assert not anna.page.evaluate("isSecureContext")
    anna.page.evaluate(_NOTE_COPIES)
    anna.tap("invite")
    anna.see("The link is copied.")
    anna.page.wait_for_selector("dialog img")
    assert anna.page.evaluate("copied") == host.link
    assert overflows(anna.page) + inaccessible(anna.page) == []

    bob = visit(host.link, ignore_https_errors=True).enter("Bob")
    bob.page.evaluate(_SHARE_SHEET)
    bob.tap("invite")
    bob.page.wait_for_function("link => window.shared === link", arg=host.link)

    new_link, new_local_link = internet.admin("new-link").splitlines()
    bob.see("Your link has been replaced")
    bob.page.reload()
    bob.page.wait_for_selector(".seat")
    # Only the fragment differs, for which a browser by itself would load nothing.
    with bob.page.expect_event("load"):
        bob.page.evaluate("link => { location.href = link }", new_link)
    bob.open_dialog("invite")
    bob.see(new_link)
    stranger.page.goto(new_local_link.replace("127.0.0.1", "lan.test"))
    stranger.enter("Eve")


def test_a_private_tables_link_leads_there_even_after_it_has_closed(nlk, visit):
    host = nlk.host("--web")
    anna = visit(host.url).enter("Anna")
    anna.open_dialog("tables")
    anna.tap("new_table")
    anna.page.fill("dialog input", "den")
    anna.page.select_option("[name=private]", "yes")
    anna.page.click("dialog .primary")
    link = anna.page.inner_text(".invitation b")
    expect(anna.page).to_have_url(link)
    bob = visit(link).enter("Bob")
    bob.see("Anna")
    eve = visit(host.url + "?table=den").enter("Eve")
    assert "Anna" not in eve.page.inner_text("#felt")
    cut_short = visit(link.partition("#")[0])
    cut_short.type_name("Fay")
    cut_short.see("cut short")

    bob.tap("menu")
    bob.tap("play_bots")
    bob.page.wait_for_selector(".pile")
    anna.close_dialog()
    anna.open_dialog("ask_to_leave")
    anna.tap("quit")
    host.read_until("Anna leaves table private")
    bob.page.reload()
    bob.open_dialog("join_friends")
    bob.tap("confirm")
    expect(bob.page).to_have_url(link)
    bob.see("Private")


def test_a_code_signs_in_a_second_browser_which_then_removes_the_first(nlk, visit):
    host = nlk.host("--web", "--players", 4, "--bots", 3)
    old = visit(host.url + "?table=den").enter("Anna")
    old.start("fill")
    old.open_dialog("devices")
    old.tap("add_device")
    code = old.page.inner_text("dialog h3")
    assert overflows(old.page) + inaccessible(old.page) == []

    new = visit(host.url)
    new.type_name("Anna")
    new.see("Somebody has played here under that name.")
    assert overflows(new.page) + inaccessible(new.page) == []
    for typed in ("AAAA-AAAA", code.lower()):
        new.page.fill("[name=code]", typed)
        new.page.press("[name=code]", "Enter")
        if typed != code.lower():
            new.see("That code is wrong")
    new.page.wait_for_selector(".pile")
    assert "table=den" in new.page.url
    old.see("You have joined again from somewhere else.")

    new.open_dialog("devices")
    new.tap("remove_device")
    new.tap("confirm")
    new.see("this device")
    expect(new.page.locator("dialog .item")).to_have_count(1)
    old.enter("Anna").see("Anna 2")


def test_a_television_needs_no_name(nlk, visit):
    television = visit(nlk.host("--web").url, (1920, 1080))
    television.page.get_by_role("button", name="Show on a TV").click()
    television.page.wait_for_selector("#for-watchers img")
    assert "watch" in television.page.url
