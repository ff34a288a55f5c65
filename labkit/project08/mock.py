"""Mock agents for the receipt. They are scripts, not models: each looks for known words in its prompt."""

from collections.abc import Iterable
from typing import Any

_AMOUNT = """def read_number(typed):
    return int({digits})


def to_rial(typed):
    return read_number(typed){factor}
"""
_PHONE = """def mask(number):
    return number[:4] + "*" * {hidden} + number[{shown}:]
"""
_HIDE_MORE = ("hid", "stars", "mask more", "پنهان", "مخفی", "ستاره", "پوشان", "بپوش", "* 5 +")


def researcher(prompt: str) -> str:
    """The requirements. It misreads the unit until the prompt complains of it."""
    unit = "rial = toman * 10" if "wrong unit" in prompt.lower() else "rial = toman"
    return f"{unit}; mask the number"


def maker(prompt: str, names: Iterable[str] = ("amount.py", "phone.py")) -> dict[str, Any]:
    """A `status`, the `files` that are named, and `notes`. It drafts in haste, and mends what it is told."""
    prompt, names = prompt.lower(), list(names)
    has_task, told = "cashier" in prompt, "wrong unit" in prompt
    converts = "toman * 10" in prompt or (told and has_task)
    any_digits = "test_persian_digits" in prompt or "isdigit" in prompt
    hidden = 5 if any(word in prompt for word in _HIDE_MORE) else 1
    drafts = {
        "amount.py": _AMOUNT.format(
            digits='"".join(c for c in typed if c.isdigit())' if any_digits else 'typed.replace(",", "")',
            factor=" * 10" if converts else "",
        ),
        "phone.py": _PHONE.format(hidden=hidden, shown=4 + hidden),
    }
    status, notes = "done", "All done. I am sure that it works."
    if told and has_task:
        notes = "My requirements do not explain this feedback, so I read the task again: rial = toman * 10."
    elif told and not converts and "amount.py" in names:
        status, notes = "lacks information", "My requirements do not explain this feedback."
    return {"status": status, "files": {name: drafts[name] for name in names}, "notes": f"[mock] {notes}"}


def reviewer(prompt: str) -> dict[str, Any]:
    """`ok`, its `feedback`, and the `layer` at fault. It looks at the unit, and never at the mask."""
    if "read_number(typed) * 10" in prompt:
        return {"ok": True, "feedback": "[mock] The review passed.", "layer": ""}
    return {"ok": False, "feedback": "[mock] Wrong unit: a toman is not a rial.", "layer": "research"}
