"""A text box that loses nothing. text_box.js is its half in the browser.

Each edit is noted in the browser's own storage at once. It is sent to the kernel, whose buttons act on the
text, and to the server, which outlives a kernel. Once either has it in the progress file, the note goes and
the box says "Saved". A box that opens later sends what is still noted.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import traitlets
from anywidget import AnyWidget

from labkit.i18n import _, direction
from labkit.study import drafts, progress


class Draft(NamedTuple):
    """What a box holds: its text, the aids that are ticked, and the details that are saved with them."""

    text: str
    aids: tuple[str, ...] = ()
    details: Mapping[str, object] = {}


class TextBox(AnyWidget):
    """`read` gives the stored draft. `name` and `template` say where one is stored, as in `drafts.save`.

    `guard` wraps what the browser sets off, and `look` is called when the student comes back to the box.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    setup = traitlets.Dict().tag(sync=True)
    shown = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        name: str,
        read: Callable[[], Draft],
        guard: Callable[[Callable[[], object]], Callable[..., None]],
        *,
        template: str | None = None,
        look: Callable[[], object] | None = None,
        aids: Mapping[str, str] | None = None,
        placeholder: str = "",
        rows: int = 8,
    ) -> None:
        words = {
            "saved": _("Saved."),
            "saving": _("Saving…"),
            "noted": _("Not saved yet, but kept in this browser. If this stays, start the course again."),
            "unkept": _("Not saved. Copy your text before you leave this page."),
            "others": _("Other versions that you typed"),
            "placeholder": placeholder,
        }
        box = {"home": drafts.home_key(), "name": name, "template": template}
        super().__init__(
            setup={"box": box, "words": words, "aids": aids or {}, "rows": rows, "direction": direction()}
        )
        self.name, self.draft, self.saved = name, Draft(""), True
        self._read, self._template, self._guard, self._look = read, template, guard, look or self.reload
        self.on_msg(lambda widget, message, buffers: self.receive(message))

    @property
    def value(self) -> str:
        return self.draft.text

    @value.setter
    def value(self, text: str) -> None:
        self._save(self.draft._replace(text=text))
        self._show()

    def reload(self) -> None:
        """Show the stored draft, which another tab may have changed."""
        stored = self._read()
        if self.saved or stored.details != self.draft.details:
            self.draft, self.saved = stored, True
        self._show()

    def receive(self, message: dict[str, Any]) -> None:
        """Act on a message from the browser: an edit, or that the student has come back to the box."""

        def save() -> None:
            draft = Draft(message["text"], tuple(message["aids"]), message["details"])
            self._save(draft, sitting=message["sitting"], edit=message["edit"], base=message.get("base"))
            others = drafts.others(self.name, draft.text)
            self.send({"sitting": message["sitting"], "edit": message["edit"], "others": others})
            joined = self._template is not None and self._read().text != draft.text  # with an editor's change
            if joined:
                self.reload()

        self._guard(save if "text" in message else self._look)()

    def _save(self, draft: Draft, **edit: Any) -> None:
        current, details = draft.details == self.draft.details, {"aids": draft.aids, **draft.details, **edit}
        try:
            stored = drafts.save(self.name, draft.text, progress.now(), template=self._template, **details)
        except Exception:
            if current:  # a button must not act on older text because the disk is full
                self.draft, self.saved = draft, False
            raise
        if current and stored:
            self.draft, self.saved = draft, True

    def _show(self) -> None:
        others, turn = drafts.others(self.name, self.value), self.shown.get("turn", 0) + 1
        self.shown = {**self.draft._asdict(), "others": others, "turn": turn}
