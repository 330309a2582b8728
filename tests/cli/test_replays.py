import re

from tests.support.processes import ENTERS


def test_games_are_saved_listed_printed_and_verified(nlk, tmp_path):
    assert "No games yet" in nlk.fails("replay")
    game = nlk.start(
        "play", "--pace", 0, "--games", 2, "--open-hands", "--seed", "s", typing=ENTERS
    ).finish()
    assert re.search(r"Badger .*\n {6}\S+[♣♦♥♠]", game)
    latest, earlier = sorted(tmp_path.glob("home/games/*.jsonl"), reverse=True)
    printed, verified = nlk.start("replay", "--plain"), nlk.start("replay", 2, "--verify")
    assert re.findall("Game over.*", printed.finish()) == re.findall("Game over.*", game)[1:]
    assert verified.finish().startswith("Verified")

    earlier.write_bytes(earlier.read_bytes().replace(b'"trump"', b'"tramp"'))
    assert re.search(r"line \d+: this is no event", nlk.fails("replay", earlier))
    _, first, second, _ = nlk.start("history", "--lang", "uk").finish().splitlines()
    assert re.match(r"1 +\d{4}-.* головний +4 .*програ", first)
    assert f"Не вдалося прочитати {earlier.name}" in second
    assert latest.exists()
