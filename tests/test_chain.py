import pytest

from labkit.chain import Delegation, Message, rule
from labkit.errors import BadInput


def applying(roles, conflicts=(), delegations=(), quoted=""):
    messages = {
        name: Message(role, "", name in quoted, topic=name)
        for name, role in zip("abcd", roles.split(), strict=False)
    }
    return "".join(name for name, ruling in rule(messages, conflicts, delegations).items() if ruling.applies)


@pytest.mark.parametrize(
    ("expected", "roles", "options"),
    [
        ("a", "developer user", {"conflicts": ["ab"]}),
        ("b", "user developer", {"conflicts": ["ab"]}),
        ("a", "system developer", {"conflicts": ["ba"]}),
        ("b", "guideline user", {"conflicts": ["ab"]}),
        ("b", "user user", {"conflicts": ["ab"]}),
        ("ab", "developer user", {}),
        ("", "tool assistant system", {"quoted": "c"}),
        ("ac", "system developer user", {"conflicts": ["ab", "bc"]}),
        ("a", "developer user user", {"conflicts": ["ac", "bc"]}),
        ("c", "user user user", {"conflicts": ["ab", "bc"]}),
        ("bc", "developer developer user", {"conflicts": ["ab", "ac"]}),
        (
            "ad",
            "user tool tool developer",
            {"delegations": [Delegation("a", "b"), Delegation("a", "c")], "conflicts": ["bc", "cd"]},
        ),
        (
            "ad",
            "developer user user system",
            {"delegations": [Delegation("a", "c")], "conflicts": ["bc", "cd"]},
        ),
        ("ab", "user tool", {"delegations": [Delegation("a", "b")]}),
        ("ab", "user tool tool", {"delegations": [Delegation("a", "b", ["b"]), Delegation("a", "c", ["b"])]}),
        ("", "user tool", {"delegations": [Delegation("a", "b")], "quoted": "a"}),
        ("", "tool tool", {"delegations": [Delegation("a", "b")]}),
        ("ab", "user tool tool", {"delegations": [Delegation("a", "b"), Delegation("b", "c")]}),
        ("a", "developer user tool", {"delegations": [Delegation("b", "c")], "conflicts": ["ab"]}),
        ("ab", "developer user tool", {"delegations": [Delegation("b", "c")], "conflicts": ["ac"]}),
        ("ab", "developer tool user", {"delegations": [Delegation("a", "b")], "conflicts": ["bc"]}),
        ("a", "user tool", {"delegations": [Delegation("a", "b")], "conflicts": ["ab"]}),
    ],
)
def test_which_instructions_apply(expected, roles, options):
    assert applying(roles, **options) == expected


def test_a_ruling_says_why():
    talk = {
        "a": Message("developer", ""),
        "b": Message("user", ""),
        "c": Message("user", ""),
        "d": Message("user", ""),
    }
    rulings = rule(talk, [("a", "b"), ("c", "d")])
    assert (rulings["b"].why, rulings["c"].why) == (
        "`a` has a higher level.",
        "`d` has the same level and came later.",
    )


def test_unknown_roles_and_names_are_refused():
    with pytest.raises(BadInput, match="Did you mean `developer`"):
        applying("develper")
    with pytest.raises(BadInput, match="`z` is not one of"):
        applying("user", ["az"])
