"""What every widget shares: a still picture for readers with no kernel, direction, and errors on the page."""

from collections.abc import Callable, Iterable
from typing import Any

from labkit.errors import LabkitError
from labkit.i18n import _, direction, isolate
from labkit.study import drafts
from labkit.views.page import RED, Page, panel

_STYLE = """<style>
.labkit-rtl { direction: rtl; }
.labkit .widget-slider, .labkit .labkit-code { direction: ltr; }
.labkit .widget-html-content { min-width: 0; width: 100%; }
.labkit .widget-html-content tbody tr:nth-child(odd) { background: #8881; }
.labkit, .labkit .widget-html-content { color: var(--jp-content-font-color1); }
.labkit .widget-checkbox, .labkit .widget-button { width: auto; height: auto; white-space: normal; }
.labkit .widget-checkbox label { white-space: normal; overflow: visible; line-height: 1.7; }
.labkit .widget-checkbox input { margin: 0; margin-inline-end: 8px; vertical-align: middle; }
.labkit .widget-dropdown { width: auto; }
.labkit .widget-checkbox { margin: 3px 10px; }
.labkit .widget-html-content { font-size: var(--jp-content-font-size1); }
</style>"""


class Live:
    """A widget. Subclasses call `show` with their controls, and wrap each callback in `guard`."""

    def __init__(self, still: Page) -> None:
        import ipywidgets

        self.w = ipywidgets
        self.still = Page(still, _("Run this cell to use the controls."))
        self.error = ipywidgets.HTML()
        self._style = ipywidgets.HTML(_STYLE)
        self.widget = ipywidgets.VBox().add_class("labkit").add_class(f"labkit-{direction()}")

    def show(self, *children: Any) -> None:
        self.widget.children = [*children, self.error, self._style]

    def row(self, *children: Any) -> Any:
        return self.w.Box(children, layout={"flex_flow": "row wrap", "align_items": "center"})

    def button(self, label: str, action: Callable[[], object], style: str = "") -> Any:
        button = self.w.Button(description=label, button_style=style)
        button.on_click(self.guard(action))
        return button

    def checkbox(self, label: str, value: bool = False) -> Any:
        return self.w.Checkbox(value, description=isolate(label).replace("`", ""), indent=False)

    def text_box(self, name: str, *, template: str | None = None, **looks: Any) -> Any:
        """A box whose text is kept as drafts. With a `template`, it edits the home's file `name`."""
        from labkit.views.text_box import Draft, TextBox  # imports anywidget

        def read() -> Draft:
            return Draft(drafts.latest(name) if template is None else drafts.in_file(name, template))

        box = TextBox(name, read, self.guard, template=template, **looks)
        self.guard(box.reload)()
        return box

    def menu(self, name: str, options: Iterable[str], value: str) -> Any:
        """A choice among code values."""
        menu = self.w.Dropdown(options=list(map(str, options)), value=str(value), description=name)
        return menu.add_class("labkit-code")

    def guard(self, action: Callable[[], object]) -> Callable[..., None]:
        """ipywidgets would send a callback's error to a log that no student opens."""

        def guarded(*event: object) -> None:
            try:
                self.error.value = ""
                action()
            except Exception as error:
                cause = str(error) if isinstance(error, LabkitError) else f"`{type(error).__name__}: {error}`"
                self.error.value = panel(RED, _("That did not work"), cause).html

        return guarded

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        return {**self.widget._repr_mimebundle_(), **self.still._repr_mimebundle_()}
