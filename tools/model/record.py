"""python -m tools.model.record ENVIRONMENT NAME: record the replies to fixtures/model/prompts/NAME.py.

That file holds `prompts()`, `MAX_TOKENS` and, for another model than the usual one, `MODEL`. The whole set
is made anew, and each reply is kept as it came.
"""

import json
import platform
import runpy
import sys
from dataclasses import asdict
from datetime import date
from pathlib import Path

from labkit.files.writing import write_whole
from labkit.model.live import TEMPERATURE
from labkit.model.recordings import FOLDER, MODEL
from tools.model.server import about, serving


def prompt_set(name: str) -> tuple[list[str], int, str]:
    """A set's distinct prompts, its limit on the tokens of a reply, and its model."""
    names = runpy.run_path(str(FOLDER.with_name("prompts") / f"{name}.py"))
    return list(dict.fromkeys(names["prompts"]())), names["MAX_TOKENS"], names.get("MODEL", MODEL)


def record(environment: Path, name: str) -> None:
    prompts, max_tokens, model = prompt_set(name)
    replies = []
    with serving(environment, model) as server:
        for number, prompt in enumerate(prompts, 1):
            reply = asdict(server.ask(prompt, max_tokens))
            del reply["model"], reply["recorded"]  # the file says both, once
            replies.append(reply)
            print(f"{number}/{len(prompts)}", repr(reply["text"]), flush=True)
    versions = about(environment, model)
    file = {
        "model": model,
        "revision": versions.pop("revision"),
        "date": date.today().isoformat(),
        "settings": {
            "temperature": TEMPERATURE,
            "max_tokens": max_tokens,
            "server": "transformers serve, bfloat16, one CPU thread",
            "machine": f"{platform.system()} {platform.machine()}",
            **versions,
        },
        "replies": replies,
    }
    write_whole(FOLDER / f"{name}.json", f"{json.dumps(file, indent=1, ensure_ascii=False)}\n".encode())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    record(Path(sys.argv[1]), sys.argv[2])
