"""Graphs for the assignment as students might write them: right ones, and wrong ones with their reasons."""

import json

DRAWN = "research -> implement\nimplement -> verify\nif verify failed -> implement\nif verify passed -> end\n"
ANSWERS = [
    "Verify quietly had the list of closed days refreshed, then judged its own new data once more.",
    "Forty minutes, mostly spent on deciding who reads each field.",
    "I gave each module to one maker. Every module is needed, so nothing less than all will do.",
    "With no latency it lost to worktrees. At half a second per call it saved about five seconds.",
    "No. The checker passed a text that threatens members, so I rejected it once, then approved.",
    "Yes, thanks to the sample. I would add a diff.",
    "I now think first about who must know what, and I read a run's steps before I blame an agent.",
    "Work with several ways back, slow independent parts or a human wait. One quick fix needs only a loop.",
]


def mock(call, reads=(), writes=(), **more):
    program, *args = call.split()
    command = ["{python}", "-S", f"{{repo}}/mocks/{program}.py", *args]
    return {"kind": "agent", "stand_in": True, "command": command, "reads": reads, "writes": writes, **more}


def maker(modules="", reads=("requirements", "feedback"), **more):
    return mock(f"implement {modules}", reads, outcomes=["done", "lacks information"], edits=True, **more)


def checker(part="", writes=("feedback",), more=("failed", "stale")):
    return mock(f"verify {part}", writes=writes, outcomes=["passed", *more], role="verify")


def human(**more):
    request = {
        "request.happened": "The tests and the review have passed.",
        "request.changed": "Three modules were written, and a sample is below.",
        "request.why": "Members get this text in the library's name.",
        "request.consequences": "Approval merges it. Rejection sends your reason to the maker.",
    }
    return {"kind": "human", "reads": ["sample"], "writes": ["feedback"], "timeout": "2d", **request, **more}


def toml(rules, nodes, without=(), **changed):
    """`changed` adds or replaces nodes. Every field that a node reads starts empty."""
    nodes = {name: keys for name, keys in (nodes | changed).items() if name not in without}
    fields = {field for keys in nodes.values() for field in keys.get("reads", ())} - {"decision"}
    lines = [
        "max_rounds = 15",
        f'rules = """\n{rules}\n"""',
        "[state]",
        *(f'{f} = ""' for f in sorted(fields)),
    ]
    for name, keys in nodes.items():
        keys = {"responsibility": f"Be the {name}.", **keys}
        lines += [f"[nodes.{name}]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
    return "\n".join(lines) + "\n"


NODES = {
    "research": mock("research", ["feedback"], ["requirements"]),
    "implement": maker(),
    "verify": checker(),
    "refresh": mock("refresh", ["feedback"], edits=True),
    "merge": {},
}
MAKE = "research -> implement\nif implement done -> verify\nif implement lacks information -> research\n"
BACK = "if verify stale -> refresh\nrefresh -> verify\nif verify failed -> implement\n"
MERGE = "if verify passed -> merge\nmerge -> end\n"
SERIAL = MAKE + BACK + MERGE

GATHER = "if gather merged -> verify\nif gather failed -> research\nif gather conflict -> end\n"


def makers(standard="all", gather=(), **parts):
    rules = (
        "research -> implement\n" + "".join(f"{name} -> gather\n" for name in parts) + GATHER + BACK + MERGE
    )
    fan_in = {"fan_in": standard, "writes": gather}
    nodes = {name: maker(modules) for name, modules in parts.items()}
    return toml(rules.replace("implement", ", ".join(parts)), NODES, ["implement"], gather=fan_in, **nodes)


def reviews(standard="all"):
    rules = """research -> implement
    if implement done -> tests, review
    if implement lacks information -> research
    tests -> gather
    review -> gather
    if gather merged -> merge
    if gather conflict -> end
    if gather failed -> refresh
    refresh -> implement
    merge -> end"""
    heard = ["test_report", "review_report"]
    return toml(
        rules,
        NODES,
        ["verify"],
        research=mock("research", heard, ["requirements"]),
        implement=maker(reads=["requirements", *heard]),
        refresh=mock("refresh", heard, edits=True),
        tests=checker("tests", heard[:1]),
        review=checker("review", heard[1:], ["failed"]),
        gather={"fan_in": standard},
    )


LAYERS = "if verify partial and layer is research -> research\n"
LAYERS += "if verify partial and layer is not research -> implement\n"
ASK = "if verify passed -> approval\nif approval approved -> merge\n"
ASK += "if approval rejected -> implement\nmerge -> end\n"
GATED = MAKE + BACK + LAYERS + ASK
THIRD = NODES | {
    "verify": checker("", ["feedback", "layer", "sample"], ["failed", "stale", "partial"]),
    "approval": human(),
}

RIGHT = {
    1: {
        "the loop, node for node": toml(SERIAL, NODES),
        "other names and fields": toml(SERIAL, NODES)
        .replace("feedback", "notes")
        .replace("nodes.implement", "nodes.coder")
        .replace("if implement", "if coder")
        .replace("> implement", "> coder"),
        "plain tests, then a review": toml(
            MAKE.replace("> verify", "> tests")
            + "if tests passed -> verify\nif tests failed -> refresh\nrefresh -> implement\n"
            + f"if verify failed -> implement\n{MERGE}",
            NODES,
            tests={"tests": ["{python}", "-m", "unittest", "discover", "library"], "writes": ["feedback"]},
            verify=checker("review", more=["failed"]),
        ),
    },
    2: {
        "three makers": makers(days="days", fine="fine", notice="notice"),
        "two makers": makers(sums="days fine", text="notice"),
        "a race": makers("any", one="", other=""),
        "two checks": reviews(),
        "two checks, routed by layer": reviews()
        .replace('writes = ["test_report"]', 'writes = ["test_report", "layer"]')
        .replace("refresh -> implement", "refresh -> tests, review")
        .replace("failed -> refresh", "failed and layer is refresh -> refresh\nELSE")
        .replace("ELSE", "if gather failed and layer is not refresh -> implement"),
    },
    3: {
        "by layer, with a rejection on silence": toml(GATED, THIRD),
        "the other layer named, and an escalation": toml(
            MAKE
            + BACK
            + "if verify partial and layer is implement -> implement\n"
            + "if verify partial and layer is not implement -> research\n"
            + f"{ASK}if approval escalated -> head\nif head approved -> merge\nif head rejected -> end",
            THIRD,
            approval=human(on_timeout="escalate"),
            head=human(),
        ),
        "a rejection that goes through research, in a field of its own, after a week": toml(
            GATED.replace("rejected -> implement", "rejected -> research"),
            THIRD,
            approval=human(writes=["opinion"], timeout="7d"),
            implement=maker(reads=["requirements", "feedback", "opinion"]),
        ),
    },
}

# The experiment, the graph, what the check must say, and whether it takes a run to show that.
WRONG = {
    "the receipt's graph": (
        1,
        toml(
            MAKE + "if verify failed -> implement\n" + MERGE,
            NODES,
            ["refresh"],
            verify=checker(more=["failed"]),
        ),
        "`stale` is not one of `passed, failed`",
        True,
    ),
    "stale data goes to the maker": (
        1,
        toml(
            MAKE + "if verify stale -> implement\nif verify failed -> implement\n" + MERGE, NODES, ["refresh"]
        ),
        "Only `mocks/refresh.py` can mend that",
        True,
    ),
    "stale data goes the long way round": (
        1,
        toml(
            SERIAL.replace("stale -> refresh", "stale -> implement").replace(
                "done -> verify", "done -> refresh"
            ),
            NODES,
        ),
        "After `stale`, your graph goes to `implement`",
        True,
    ),
    "a deaf maker": (
        1,
        toml(SERIAL, NODES, implement=maker(reads=["requirements"])),
        "`implement` does not read `feedback`",
        True,
    ),
    "a maker with no requirements": (
        1,
        toml(SERIAL, NODES, implement=maker(reads=["feedback"])),
        "reads no field that `mocks/research.py` writes",
        True,
    ),
    "a silent checker": (
        1,
        toml(SERIAL, NODES, verify=checker(writes=[])),
        "writes its reason in no field",
        True,
    ),
    "no review": (1, toml(SERIAL, NODES, verify=checker("tests")), "code that `review` had not passed", True),
    "failed work is merged": (
        1,
        toml(SERIAL.replace("failed -> implement", "failed -> merge"), NODES),
        "skips_verification",
        False,
    ),
    "an unlabelled mock": (
        1,
        toml(SERIAL, NODES, refresh=NODES["refresh"] | {"stand_in": False}),
        "Give `refresh` both",
        False,
    ),
    "no fan-out": (2, toml(SERIAL, NODES), "Nothing fans out", False),
    "the same work twice": (
        2,
        makers(one="days fine", other="fine notice"),
        "`one` and `other` do the same work",
        False,
    ),
    "a module that nobody writes": (2, makers(days="days", fine="fine"), "No node writes `notice`", False),
    "one module is enough": (
        2,
        makers("any", sums="days fine", text="notice"),
        "`any` keeps the files of one subtask",
        False,
    ),
    "the fan-in writes over the complaint": (
        2,
        makers(gather=["feedback"], sums="days fine", text="notice"),
        "`gather` writes over `feedback`",
        True,
    ),
    "a file for a part": (2, makers(sums="days fine", text="notice.py"), "Did you mean `notice`?", False),
    "a path left from the receipt": (
        1,
        toml(SERIAL, NODES).replace("mocks/research", "stand_ins/research"),
        "are in `mocks/`",
        False,
    ),
    "one check is enough": (2, reviews("any"), "had not passed", True),
    "no human and no partial pass": (3, toml(SERIAL, NODES), "Nobody approves the merge", False),
    "the default time limit": (
        3,
        toml(GATED, THIRD).replace('timeout = "2d"', ""),
        "has no timeout rule",
        False,
    ),
    "half a request": (
        3,
        toml(GATED, THIRD, approval=human(**{"request.why": "Because."})),
        "`request.why`",
        False,
    ),
    "every partial pass goes to research": (
        3,
        toml(MAKE + BACK + "if verify partial -> research\n" + ASK, THIRD),
        "the layer at fault was `implement`, and the work went back to `research`",
        True,
    ),
    "every partial pass goes to the maker": (
        3,
        toml(MAKE + BACK + "if verify partial -> implement\n" + ASK, THIRD),
        "the layer at fault was `research`, and the work went back to `implement`",
        True,
    ),
    "the reason is dropped": (
        3,
        toml(GATED, THIRD, approval=human(writes=[])),
        "The reason must reach the maker",
        True,
    ),
    "the human is shown nothing": (
        3,
        toml(GATED, THIRD, approval=human(reads=[])),
        "must read `sample`",
        True,
    ),
    "a rejection ends the run": (
        3,
        toml(GATED.replace("rejected -> implement", "rejected -> end"), THIRD),
        "The run ended at `approval`: `rejected`",
        True,
    ),
}
