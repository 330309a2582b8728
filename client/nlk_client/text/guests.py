"""Why a player is a guest, and what they can do about it."""

from nlk_client.i18n import Phrase, later
from nlk_net.io.files import Busy, Damaged, FileProblem, Newer, Unreadable


def unusable_account_file(problem: FileProblem) -> Phrase:
    return _as_guest(_file_cause(problem))


def second_window(name: str) -> Phrase:
    return _as_guest(
        later(
            "Another nlk on this machine plays here as {name}. Close it and join again, "
            "or give this one another --name.",
            name=name,
        )
    )


def account_in_use(name: str) -> Phrase:
    return _as_guest(
        later(
            "{name} is still connected from another window or machine. Close that one and join "
            "again, or choose another name.",
            name=name,
        )
    )


def host_has_no_accounts() -> Phrase:
    return _as_guest(later("This host has no accounts. Whoever runs it can upgrade nlk."))


def host_does_not_say(name: str) -> Phrase:
    return later(
        "You may be a guest, whose results are not kept: this host does not say. If {name} is "
        "also connected from another window or machine, close that one and join again.",
        name=name,
    )


def seat_of_another_account() -> Phrase:
    return later(
        "You took this seat under another account.json, so your games do not count for your "
        "present account. When this game is over, quit and join again."
    )


def _as_guest(cause: Phrase) -> Phrase:
    return later("You play as a guest, whose results are not kept. {cause}", cause=cause)


def _file_cause(problem: FileProblem) -> Phrase:
    match problem:
        case Damaged():
            return later(
                "{file} is empty or damaged. Put back a copy of it, or delete it to begin a new "
                "account. Then join again.",
                file=problem.path,
            )
        case Newer():
            return later("A newer nlk wrote {file}. Upgrade nlk to read it.", file=problem.path)
        case Unreadable():
            return later(
                "{file} cannot be read ({reason}). Make it a file that you can read, and join "
                "again.",
                file=problem.path,
                reason=problem.detail,
            )
        case Busy():
            return later("Another nlk is writing {file}. Join again.", file=problem.path)
    return later(
        "{file} cannot be written ({reason}). Make its folder writable, or set NLK_HOME to one "
        "that is. Then join again.",
        file=problem.path,
        reason=problem.detail,
    )
