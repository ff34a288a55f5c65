"""The live path against a real server and a real model. .ci/run installs the server and sets the variable."""

import os
from pathlib import Path

import pytest

from labkit.model import ModelUnavailable, ask, recording
from labkit.model.recordings import SMALLER_MODEL
from labkit.model.shop import days, support_prompt
from tools.model.server import serving

ENVIRONMENT = os.environ.get("LABKIT_TEST_SERVER")


@pytest.mark.skipif(ENVIRONMENT is None, reason="LABKIT_TEST_SERVER is not set: see docs/model.md")
def test_a_real_model_answers_from_its_context(monkeypatch):
    policy = "Customers may return an order within {} days of delivery."
    with serving(Path(ENVIRONMENT), SMALLER_MODEL) as server:
        monkeypatch.setenv("LABKIT_MODEL_URL", server.url)
        monkeypatch.setenv("LABKIT_MODEL", server.model)
        reply = ask(support_prompt([policy.format(21)]), max_tokens=30)
        assert (days(reply.text), reply.recorded, reply.cut_short) == ({21}, None, False)

        # The recorded model has the same tokenizer, so it counted this prompt the same.
        prompt = support_prompt([policy.format(14)])
        short = ask(prompt, max_tokens=2)
        assert (short.prompt_tokens, short.completion_tokens) == (recording(prompt).prompt_tokens, 2)
        assert short.cut_short

        monkeypatch.setenv("LABKIT_MODEL", "another")
        with pytest.raises(ModelUnavailable, match="refused the request for `another`"):
            ask(prompt)
    with pytest.raises(ModelUnavailable, match="Is it running"):
        ask(prompt)
