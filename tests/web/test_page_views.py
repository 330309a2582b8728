"""What must hold in every view of the page: no English, no overflow, and nothing inaccessible."""

import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from nlk_client.i18n import language_names
from tests.support.catalogue import english_words_in
from tests.support.tour import tour

_WORDS = """() => {
    const shown = [...document.body.querySelectorAll("*")].filter(each => each.checkVisibility());
    const labels = shown.flatMap(each =>
        ["aria-label", "alt", "placeholder", "title"].map(name => each.getAttribute(name) ?? ""));
    return [document.title, document.body.innerText, ...labels].join(" ");
}"""
# An element overflows if it sticks out of the screen, or if its content is wider than it is and is
# not shortened on purpose. What only moves across the page, or is only read aloud, is left out.
_OVERFLOWS = """() => [...document.querySelectorAll("body, #page *")].filter(element => {
    const exempt = "svg, .confetti, .flying, .reaction, #pointer, .unseen, #moves, #hand .card";
    if (!element.checkVisibility() || element.closest(exempt)) return false;
    const style = getComputedStyle(element);
    const isShortened = each => getComputedStyle(each).textOverflow === "ellipsis";
    if (style.display === "inline" && isShortened(element.parentElement)) return false;
    const {left, right} = element.getBoundingClientRect();
    if (left < -1 || right > document.documentElement.clientWidth + 1) return true;
    const mustHold = style.overflowX === "auto" || element.matches("p, td, button[data-action]");
    return mustHold && !isShortened(element) && element.scrollWidth > element.clientWidth + 1;
}).map(element => element.outerHTML.slice(0, 100))"""
_AXE = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"], preload: false});
    return violations
        .filter(({impact}) => impact === "serious" || impact === "critical")
        .flatMap(({id, nodes}) => nodes.map(node => `${id}: ${node.html.slice(0, 100)}`));
}"""


def english(page, language):
    # An address or a code is no language, and the button for each language is in that language.
    text = re.sub(r"http://\S+|\b[0-9A-Z]{4}-[0-9A-Z]{4}\b", " ", page.evaluate(_WORDS))
    for name in language_names().values():
        text = text.replace(name, " ")
    return sorted(english_words_in(text, language))


def overflows(page):
    return page.evaluate(_OVERFLOWS)


def inaccessible(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(_AXE)


@pytest.mark.parametrize(("language", "seats", "with_axe"), [("uk", 4, True), ("hu", 9, False)])
def test_every_view_is_translated_fits_and_is_accessible(nlk, visit, language, seats, with_axe):
    faults = {}
    for name, visitor in tour(nlk, visit, language, seats):
        visitor.settle()
        page = visitor.page
        found = english(page, language) + overflows(page) + (inaccessible(page) if with_axe else [])
        if found:
            faults[name] = found
    assert faults == {}


def test_each_check_finds_its_fault(nlk, visit):
    page = visit(nlk.host("--web").url, locale="uk").enter("Оля").page
    page.evaluate(
        """() => {
            document.title = "Waiting";
            document.getElementById("open-chat").ariaLabel = "Chat";
            document.getElementById("open-menu").ariaLabel = null;
            document.querySelector("[data-action=ready]").textContent = "Ready " + "я".repeat(60);
        }"""
    )
    assert english(page, "uk") == ["chat", "ready", "waiting"]
    assert 'data-action="ready"' in overflows(page)[-1]
    assert [fault for fault in inaccessible(page) if fault.startswith("button-name")]
