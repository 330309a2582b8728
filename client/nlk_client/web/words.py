"""The words that the page needs outside a view, and those for a visitor who cannot come in."""

from nlk_client import i18n
from nlk_client.errors import AwaitingOperator, ClientError, NameHeld, PasswordNeeded, Unreachable
from nlk_client.i18n import Phrase, later, tr
from nlk_client.text.style import SUIT_NAMES, court_letters
from nlk_client.web.messages import Failure, Words
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import MAX_CHAT
from nlk_net.text import MAX_NAME


class InAGame(ClientError):
    """Coming in under a new name would abandon a game that the visitor plays under the old one."""


def needs_newer_browser() -> dict[str, str]:
    """Return, by language, what a browser shows that cannot run the page and so cannot ask."""
    return _in_every_language(
        later(
            "This page needs JavaScript, and a browser from 2022 or later. "
            "Update your browser, or try another."
        )
    )


def no_greeting() -> dict[str, str]:
    """Return, by language, what a page shows that has loaded and then gets no answer."""
    return _in_every_language(
        later(
            "The page has loaded, but the game does not answer. Trying again... If the game runs "
            "behind a proxy, that must pass on POST requests."
        )
    )


def _in_every_language(phrase: Phrase) -> dict[str, str]:
    texts = {}
    for language in i18n.languages():
        with i18n.Translator(language).in_use():
            texts[language] = str(phrase)
    return texts


def page_words() -> Words:
    return Words(
        language=i18n.current_language(),
        languages=i18n.language_names(),
        about=tr("A card game for 4 to 9 friends. Do not be the last one holding cards."),
        name=tr("Your name"),
        password=tr("Password"),
        table=tr("Table"),
        join=tr("Join"),
        watch=tr("Watch"),
        learn=tr("Learn"),
        learn_note=tr("New to NLK? It takes three minutes."),
        play_bots=tr("Play against bots"),
        my_games=tr("My games and puzzles"),
        name_missing=tr("Type your name first."),
        learners_name=tr("Type your name first, since the lesson ends at a table."),
        abandon=tr("Leave the game"),
        back_to_game=tr("Back to that game"),
        television=tr("Show on a TV"),
        television_name=tr("TV"),
        played_before=tr("I have played here before"),
        who_are_you=tr(
            "To get back that name, with its seat and its results, ask whoever runs the host. Or "
            "type a code from a device on which you are signed in."
        ),
        code=tr("Code"),
        code_missing=tr("Type the code first. Its device shows it under Menu, Your devices."),
        use_code=tr("Sign in with the code"),
        ask_operator=tr("That is me: ask the host"),
        somebody_else=tr("I am somebody else"),
        cancel=tr("Cancel"),
        share=tr("Share the link"),
        copy=tr("Copy the link"),
        copied=tr("The link is copied."),
        not_copied=tr("Hold your finger on the link to copy it."),
        link_may_change=tr("If you are sent a new link, open that one."),
        no_socket=tr(
            "The page has loaded, but something blocks its WebSocket. If the game runs behind a "
            "proxy, that must pass on the header Upgrade."
        ),
        not_sent=tr("Your last tap did not get through. Try it again."),
        score=tr("Standings"),
        reactions=tr("Reactions"),
        offline=tr("No connection. Trying again..."),
        unreachable=tr("The host does not answer. Try again in a moment."),
        incomplete=tr("A part of this page did not load. Reload it."),
        taken=tr("You have opened the game in another tab."),
        here=tr("Play here"),
        menu=tr("Menu"),
        close=tr("Close"),
        moves=tr("Moves"),
        chat=tr("Chat"),
        say=tr("Say something"),
        send=tr("Send"),
        hand=tr("Your hand:").rstrip(":"),
        ranks=court_letters(),
        suits={suit: tr(name) for suit, name in SUIT_NAMES.items()},
        max_name=MAX_NAME,
        max_chat=MAX_CHAT,
    )


def failure(error: ClientError) -> Failure:
    """Return an error for the page, with no advice on flags and without the host's address."""
    text = str(error)
    if error.code == Code.KICKED:
        text = tr("You were removed from this table. Join another, or try later.")
    elif error.code == Code.TABLE_FULL:
        text = tr("That table and its queue are full. Join another, or try later.")
    elif error.code == Code.NAME_HELD:
        text = tr("Somebody has played here under that name.")
    elif isinstance(error, PasswordNeeded) and not error.code:
        text = tr("This host needs a password.")
    elif isinstance(error, Unreachable) and not error.code:
        text = tr("The host does not answer. Try again in a moment.")
    # A full host has heard who this is, and has no seat for them. A page that retried would only
    # say that it has no connection.
    is_turned_away = error.code == Code.TOO_MANY_CONNECTIONS and error.refused_request is not None
    return Failure(
        text=text,
        retry=isinstance(error, Unreachable) and not is_turned_away,
        ask_password=isinstance(error, PasswordNeeded) and error.takes_password,
        ask_who=isinstance(error, NameHeld),
        number=error.number if isinstance(error, AwaitingOperator) else 0,
        ask_abandon=isinstance(error, InAGame),
        ask_table=error.code in (Code.KICKED, Code.TABLE_FULL, Code.TOO_MANY_TABLES),
    )
