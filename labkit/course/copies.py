"""A student's own copies of the notebooks and the lab. Nothing here overwrites their work."""

import json
import sys
from pathlib import Path

from labkit.errors import BadInput, not_one_of
from labkit.files.writing import keep_aside, write_whole
from labkit.i18n import LANGUAGES, _
from labkit.paths import COURSE, home, make_home


def notebooks(language: str) -> list[Path]:
    return sorted((COURSE / "notebooks" / language).glob("*.ipynb"))


def copy_of(original: Path) -> Path:
    return home() / original.relative_to(COURSE)


def copy_missing() -> None:
    write_whole(make_home() / ".python", sys.executable.encode())  # for the lab's run_checks.py
    lab = [path for path in (COURSE / "lab").rglob("*") if path.suffix in (".py", ".md", ".json")]
    for original in [*(path for language in LANGUAGES for path in notebooks(language)), *lab]:
        if not copy_of(original).exists():
            write_whole(copy_of(original), original.read_bytes())


def notices(language: str) -> list[str]:
    """A sentence for each copy that is damaged or has a newer edition."""
    found = []
    for original in notebooks(language):
        name = f"{language}/{original.stem}"
        if (mine := _edition(copy_of(original))) is None:
            found.append(_("`{name}` is damaged. For a clean copy, run `labkit reset {name}`.", name=name))
        elif mine != _edition(original):
            found.append(
                _(
                    "`{name}` has a newer edition. To take it and keep yours, run `labkit reset {name}`.",
                    name=name,
                )
            )
    return found


def reset(name: str, language: str) -> tuple[Path, Path | None]:
    """A clean copy, and where the old one went. `name` may be a path, a name or just the number."""
    typed = Path(name.replace("\\", "/").lower())
    originals = {
        path.stem: path
        for path in notebooks(typed.parent.name if typed.parent.name in LANGUAGES else language)
    }
    matches = [path for stem, path in originals.items() if typed.stem.zfill(2) in (stem, stem[:2], stem[3:])]
    if not matches:
        raise BadInput(not_one_of(name, originals))
    make_home()
    copy = copy_of(matches[0])
    kept = keep_aside(copy) if copy.exists() else None
    write_whole(copy, matches[0].read_bytes())
    return copy, kept


def _edition(path: Path) -> str | None:
    try:
        return str(json.loads(path.read_bytes())["metadata"].get("labkit", {}).get("edition"))
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
