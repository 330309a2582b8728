"""What a player sees, hears and feels, on a small screen and with a browser's own settings."""

from io import BytesIO

from PIL import Image, ImageChops, ImageStat
from playwright.sync_api import expect

from tests.support.browser import PHONE, covered

ALONE = ["--web", "--players", 4, "--bots", 3, "--seed", "g1"]
SIDEWAYS = (640, 360)
NEEDED = ".seat .pile, [data-move], .pair .card:last-child"
_IS_WHOLE = """element => {
    const {top, left, bottom, right} = element.getBoundingClientRect();
    const isOnScreen = top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
    return isOnScreen && element.scrollHeight <= element.clientHeight + 1;
}"""
_OVERLAP = """selectors => {
    const [a, b] = selectors.map(each => document.querySelector(each).getBoundingClientRect());
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}"""
_STUB_ALERTS = """
window.alerts = {notes: 0, vibrations: 0, locks: 0};
window.AudioContext = class extends OfflineAudioContext {
    constructor() { super(1, 1, 8000) }
    get state() { return "running" }
};
OscillatorNode.prototype.start = () => alerts.notes++;
OscillatorNode.prototype.stop = () => {};
navigator.vibrate = () => alerts.vibrations++;
navigator.wakeLock = {
    async request() {
        alerts.locks++;
        return {release: () => alerts.locks--};
    },
};
"""


def test_a_game_can_be_read_with_lessons_hints_chat_and_a_large_text(nlk, visit):
    host = nlk.host(*ALONE)
    ann = visit(host.url).enter("Ann")
    ann.tap("menu")
    ann.tap("lessons")
    ann.close_dialog()
    ann.start()
    bob = visit(host.url + "?watch").enter("Bob")
    ann.play_until(lambda moves: "take" in moves)

    check_lesson(ann)
    check_hint(ann)
    check_long_chat_line(ann, bob)
    check_reaction(ann, bob)
    check_suit_signs_and_names(ann)
    check_large_text(ann)


def check_lesson(player):
    page, lesson = player.page, player.page.locator("#lesson")
    for size in (SIDEWAYS, PHONE):
        player.resize(*size)
        assert lesson.inner_text()
        assert lesson.evaluate(_IS_WHOLE)
        assert covered(page, f"{NEEDED}, #lesson button") == []
    lesson.get_by_role("button", name="Got it").click()
    expect(lesson).to_be_empty()
    page.reload()
    assert "take" in player.moves()
    assert lesson.inner_text() == ""


def check_hint(player):
    for size in (SIDEWAYS, PHONE):
        player.resize(*size)
        player.tap("hint")
        hint = player.page.locator("#remarks div")
        hint.filter(has_text="Hint:").wait_for()  # A slow hint first says that it is waiting.
        assert len(hint.inner_text()) > 40
        assert hint.evaluate(_IS_WHOLE)


def check_long_chat_line(player, speaker):
    # Its bubble goes after some seconds, so the page notes what it covers as it appears.
    player.page.evaluate(
        f"""() => new MutationObserver(() => {{
            if (document.querySelector("#bubbles .speaker")) {{
                window.coversTable ??= ({_OVERLAP})(["#bubbles", "#felt"]);
            }}
        }}).observe(document.getElementById("bubbles"), {{childList: true}})"""
    )
    speaker.say("Wow " * 50)
    player.page.wait_for_function("() => window.coversTable !== undefined")
    assert player.page.evaluate("coversTable") is False


def check_reaction(sender, watcher):
    watcher.page.evaluate(
        f"""() => new MutationObserver(() => {{
            if (document.querySelector(".reaction")) {{
                window.reactionAt ??= [...document.querySelectorAll(".seat")]
                    .map(seat => seat.dataset.key)
                    .filter(name => ({_OVERLAP})([".reaction", `.seat[data-key="${{name}}"]`]));
            }}
        }}).observe(document.getElementById("felt"), {{childList: true}})"""
    )
    sender.tap("react")
    assert watcher.page.wait_for_function("() => window.reactionAt").json_value() == ["Ann"]


def check_suit_signs_and_names(player):
    """No suit sign is left to the phone's fonts, and no name to the browser's translator."""
    player.open_dialog("history")
    player.until_served()
    plain, marked = player.page.evaluate(
        """() => {
            const copy = document.querySelector(".room").cloneNode(true);
            const marked = [...copy.querySelectorAll(".suit:has(svg), [translate=no]")];
            for (const element of marked) element.remove();
            return [copy.textContent, marked.map(element => element.textContent).join(" ")];
        }"""
    )
    player.close_dialog()
    names = [seat["name"] for seat in player.view["seats"]]
    assert set(marked) & set("♣♦♥♠")
    assert [name for name in names if name not in marked] == []
    assert [text for text in [*"♣♦♥♠", *names] if text in plain] == []


def check_large_text(player):
    player.page.evaluate("document.documentElement.style.fontSize = '200%'")
    for size in (SIDEWAYS, PHONE):
        player.resize(*size)
        assert covered(player.page, ".seat .pile, .pair .card:last-child") == []
    player.play()


def large_pip(card):
    """Return the middle of the large sign on a small card's face, in shades of grey."""
    picture = Image.open(BytesIO(card.screenshot())).convert("L").resize((100, 140))
    return picture.crop((15, 60, 85, 130))


def test_the_black_suits_survive_a_forced_dark_theme_and_a_forms_error_is_in_view(nlk, visit):
    ann = visit(nlk.host("--web").url, device_scale_factor=2).enter("Ann")
    page = ann.page
    devtools = ann.context.new_cdp_session(page)
    devtools.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    ann.open_dialog("rules")
    # Some browsers force their theme on a page that has declined it, too.
    for scheme in ("only dark", "light"):
        page.evaluate("scheme => document.documentElement.style.colorScheme = scheme", scheme)
        spade, club = (large_pip(page.locator(f".cards > .card.{suit}").first) for suit in "SC")
        assert min(ImageStat.Stat(pip).stddev[0] for pip in (spade, club)) > 40
        assert ImageStat.Stat(ImageChops.difference(spade, club)).mean[0] > 10
    ann.close_dialog()

    ann.resize(*SIDEWAYS)
    ann.open_dialog("tables")
    ann.tap("new_table")
    page.get_by_label("The table's name").fill(" ")
    page.locator("dialog select").last.scroll_into_view_if_needed()
    assert page.evaluate("document.getElementById('blocks').scrollTop") > 0
    page.get_by_role("button", name="OK").click()
    page.wait_for_selector("dialog .problem")
    assert covered(page, "dialog .problem") == []


def test_a_sound_and_a_vibration_can_be_turned_off_and_the_screen_stays_awake(nlk, visit):
    host = nlk.host("--web", "--seed", "g1")
    for name, wants_sound in [("Ann", True), ("Bob", False)]:
        player = visit(f"{host.url}?table={name}")
        player.context.add_init_script(_STUB_ALERTS)
        player.page.reload()
        player.enter(name)
        if not wants_sound:
            player.tap("menu")
            player.tap("bell")
            player.until_served()
            player.close_dialog()
        assert player.page.evaluate("alerts") == {"notes": 0, "vibrations": 0, "locks": 0}
        player.start("fill")
        assert player.moves()
        rung = {"notes": 2 * wants_sound, "vibrations": 1 * wants_sound, "locks": 1}
        assert player.page.evaluate("alerts") == rung
    player.open_dialog("ask_to_leave")
    player.tap("quit")
    player.page.wait_for_function("() => alerts.locks === 0")


def test_an_old_browser_and_one_without_scripts_are_told_what_to_do(nlk, visit):
    url, advice = nlk.host("--web").url, "a browser from 2022 or later"
    old = visit(url)
    old.page.wait_for_selector("form")
    assert not old.page.locator("#too-old").is_visible()
    old.context.add_init_script("delete window.HTMLDialogElement")
    old.page.reload()
    old.see(advice)
    assert advice in visit(url, java_script_enabled=False).page.inner_text("body")
