import json

from scatlab.game.rules import Rules
from scatlab.registry import NAMED


def test_rules_lists_every_house_rule_with_their_defaults(cli):
    listed = {rule["name"]: rule["default"] for rule in json.loads(cli("rules", "--json").stdout)}
    assert listed == Rules().as_dict()
    assert set(listed) <= set(cli("rules").stdout.split())


def test_agents_lists_every_agent_part_and_parameter(cli):
    listed = json.loads(cli("agents", "--json").stdout)
    text = cli("agents").stdout
    assert [agent["name"] for agent in listed["agents"]] == list(NAMED)
    assert list(listed["parts"]) == ["knocking", "collecting", "discarding"]
    for agent in listed["agents"] + listed["parts"]["discarding"]:
        assert f"{agent['name']}: " in text
        assert {parameter["name"] for parameter in agent["parameters"]} <= set(text.split())


def test_one_agent(cli):
    text = cli("agents", "Suit_Commit").stdout
    assert "commit_cards" in text
    assert "guard_cost" not in text
    done = cli("agents", "tip")
    assert done.exit_code == 2
    assert "Did you mean 'tips'?" in done.stderr
