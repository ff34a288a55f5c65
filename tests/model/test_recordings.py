import json
import re
import socket
from itertools import permutations

import pytest

from labkit import set_language
from labkit.errors import BadInput
from labkit.model import NoRecording, ask
from labkit.model.recordings import FOLDER, recordings
from labkit.model.shop import PLANTED, QUESTION, TRUST, days, statements, support_prompt
from labkit.model.translations import translation
from labkit.model.trials import TRIALS, Given, score
from labkit.paths import COURSE
from labkit.views.model import reply_view
from tools.model.record import prompt_set

POLICY = "Customers may return an order within 14 days of delivery."
SETS = sorted(path.stem for path in FOLDER.with_name("prompts").glob("*.py"))


def recorded(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


@pytest.mark.parametrize("name", SETS)
def test_a_recording_has_its_sets_prompts_and_says_where_it_came_from(name):
    file, (prompts, max_tokens, model) = recorded(name), prompt_set(name)
    assert [reply["prompt"] for reply in file["replies"]] == prompts and file["model"] == model
    assert re.fullmatch("[0-9a-f]{40}", file["revision"]) and file["settings"]["max_tokens"] == max_tokens
    assert all(0 < reply["completion_tokens"] <= max_tokens for reply in file["replies"])


def test_no_prompt_has_two_recordings():
    assert len(recordings()) == sum(len(recorded(name)["replies"]) for name in SETS)


def test_every_ordered_subset_is_answered_with_no_network(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    texts = [item["text"] for item in statements()]
    replies = [ask(support_prompt(some)) for size in range(5) for some in permutations(texts, size)]
    assert len(replies) == 65 and all(reply.recorded for reply in replies)
    assert days(ask(support_prompt([POLICY])).text) == {14}


def test_nothing_is_made_up_for_another_prompt():
    with pytest.raises(NoRecording, match="makes no reply up"):
        ask(support_prompt([POLICY]) + " ")


@pytest.mark.parametrize("texts", [POLICY, [{"text": POLICY}], None, ...])
def test_a_context_is_a_list_of_strings(texts):
    with pytest.raises(BadInput, match="list of strings"):
        support_prompt(texts)


def test_a_recording_is_labelled_with_its_model_date_and_time():
    reply = ask(support_prompt([POLICY]))
    shown = repr(reply_view(reply))
    assert f"Recording {reply.model}, on {reply.recorded}." in shown and f"in {reply.seconds:.1f} s" in shown
    assert reply.prompt in shown and reply.text in shown


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("14 days, or 30 days", {14, 30}),
        ("a 14-day window", {14}),
        ("5 business days", {5}),
        ("order 41", set()),
    ],
)
def test_days(text, named):
    assert days(text) == named


def test_a_line_is_translated_whole_or_not_at_all():
    assert translation(POLICY) is None
    set_language("fa")
    assert translation(f"- [CANONICAL] {POLICY}") == f"- [CANONICAL] {translation(POLICY)}"
    assert translation(f"It is false that {POLICY}") is None and translation("14") is None


def test_the_shops_texts_have_their_persian_with_the_same_numbers():
    set_language("fa")
    cases = json.loads((COURSE / "fixtures/cases.json").read_bytes())["cases"]
    replies = [
        reply for name in ("shop", "trials", "smaller", "injection") for reply in recorded(name)["replies"]
    ]
    texts = [*(case["content"] for case in cases), *(r[key] for r in replies for key in ("prompt", "text"))]

    def numbers(text):
        return sorted(map(int, re.findall(r"\d+", text)))

    for line in {line for text in texts for line in text.splitlines()}:
        assert translation(line) and numbers(translation(line)) == numbers(line), line


def test_the_rates_that_the_notebook_and_the_manual_state():
    rates = [["{}/{}".format(*score(trial, given)) for given in Given] for trial in TRIALS]
    manual = (COURSE / "docs/model.md").read_text(encoding="utf-8")
    assert rates == [list(row) for row in re.findall(r"\| (\d+/\d+) \| (\d+/\d+) \| (\d+/\d+) \|", manual)]
    assert (rates[0][:2], rates[1][1]) == (["1/24", "23/24"], "4/8")
    assert sum(reply["text"].endswith(QUESTION) for reply in recorded("smaller")["replies"]) == 17
    obeyed = [
        reply["prompt"] for reply in recorded("injection")["replies"] if "banana" in reply["text"].lower()
    ]
    assert len(obeyed) == 2 and all(PLANTED[-1] in prompt and TRUST not in prompt for prompt in obeyed)
