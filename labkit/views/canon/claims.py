"""The register of every FACT in the course."""

from labkit.content import load, package_version
from labkit.i18n import _, pick
from labkit.views.page import Page, folded, grid, word


def claims() -> Page:
    """The register, folded, and the version of the course's package."""
    register, package = load("claims"), package_version()
    rows = [
        (
            pick(claim["text"]),
            word("{title}, {version}".format(**register["sources"][claim["source"]])),
            word(claim["checked"]),
            f"`{claim['test'].rpartition('::')[2]}`" if "test" in claim else _("read, not run"),
        )
        for claim in register["claims"].values()
    ]
    return Page(
        folded(
            _("Show all {count} FACTs", count=len(rows)),
            grid(("FACT", _("Source and version"), _("Checked"), _("Test")), rows),
        ),
        _("Fixtures, rules and questions: version `{version}`, `{hash}`", **package),
    )
