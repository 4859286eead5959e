import json

from hamsift import Filter
from tests.cli.running import fields, output, process, refusal, run
from tests.examples import chatter
from tests.stores import damage_lesson


def test_check_lists_damage_until_it_is_repaired(location):
    with Filter.open(location) as f:
        f.learn_many(chatter(300))
    assert output("check", "--store", location) == "The store is sound, with 300 lessons.\n"
    damage_lesson(location, 5)
    found = run("check", "--store", location, "--json")
    assert (found.status, json.loads(found.out)["lessons"]) == (1, 299)
    assert "1 damaged (number 5) of 300" in run("check", "--store", location).out
    assert "gave up 1 damaged" in output("check", "--repair", "--store", location)
    assert fields("check", "--store", location) == {"lessons": 299, "damage": [], "repairs": []}


def test_check_makes_no_store(location):
    assert "does not exist" in refusal("check", "--repair", "--store", location)
    assert "does not exist" in refusal("status", "--store", location)


def test_backup_counts_what_it_saved_and_names_what_it_left_out(tmp_path):
    with Filter.open(tmp_path / "store") as f:
        f.learn_many([(f"text {number}", "spam") for number in range(300)])
    damage_lesson(str(tmp_path / "store"), 5)
    out, err = process("backup", tmp_path / "b", "--store", tmp_path / "store").communicate()
    assert out.startswith(b"Backed up 299 spam and 0 ham lessons")
    assert err.startswith(b"hamsift: left out 1 damaged (number 5) of 300 records")
