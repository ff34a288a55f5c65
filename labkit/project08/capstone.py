"""Both lessons in one run: a graph whose shared state holds ids, while the items live in a ledger."""

import re
import shutil
from pathlib import Path

from labkit import graph
from labkit.canon import Ledger, Refused, State, hand_off
from labkit.canon.cases import Origin
from labkit.graph import Context, Node, Reply, Workflow
from labkit.graph.git.repository import git
from labkit.i18n import _
from labkit.paths import COURSE
from labkit.project08.starter import create

OWNER = "scripted-owner"
SEARCH_RESULT = "Help-centre search: returns are accepted for 60 days."


class Shop:
    """A repository and its ledger. `research`, `code` and `page` are scripted stand-ins for agents."""

    def __init__(self, folder: Path) -> None:
        self.repo, self.ledger = folder, Ledger(promoters={OWNER: ["ORGANIZATION"]})
        create(folder)
        shutil.copy(COURSE / "fixtures" / "capstone" / "test_returns.py", folder)
        git(folder, "add", "test_returns.py")
        git(folder, "commit", "--quiet", "--message", "Add the tests")

    def sign(self, item: str, days: int) -> None:
        """The owner writes a policy. It becomes canon only when a change that carries it out is approved."""
        self.ledger.record(
            item,
            f"Customers may return an order within {days} days of delivery.",
            origin="SIGNED_POLICY_DOC",
            authority="ORG_POLICY",
            provenance=f"policies/{item}.pdf",
            scope="ORGANIZATION",
            lifetime="DURABLE",
            actor=OWNER,
        )

    def workflow(self) -> Workflow:
        """The graph with no boundary."""
        nodes = [
            Node("research", "agent", writes=["requirement"], function=self.research, stand_in=True),
            *(
                Node(name, "agent", reads=["requirement"], edits=True, function=self.make, stand_in=True)
                for name in ("code", "page")
            ),
            Node("gather", fan_in="all"),
            Node("verify", tests=["{python}", "-m", "unittest"]),
            Node("log", reads=["requirement"], function=self.log),
            Node("merge"),
        ]
        rules = """
            research -> code, page
            code -> gather
            page -> gather
            if gather merged -> verify
            if gather failed -> end
            if gather conflict -> end
            if verify passed -> log
            if verify failed -> end
            log -> merge
            merge -> end
        """
        return Workflow(nodes, rules, name="returns")

    def boundary_nodes(self) -> list[Node]:
        ruling = _("A newer item contradicts your policy. Approve to uphold the policy, or reject to stop.")
        promoting = _("Approving promotes this requirement to canon, and merges the change.")
        return [
            Node(
                "boundary",
                reads=["requirement"],
                writes=["dispute"],
                outcomes=["clear", "held"],
                function=self.boundary,
            ),
            Node("owner", "human", ruling, reads=["dispute"]),
            Node(
                "settle",
                reads=["requirement", "decision"],
                writes=["requirement"],
                outcomes=["done", "refused"],
                function=self.settle,
            ),
            Node("approval", "human", promoting, reads=["requirement"]),
            Node(
                "promote",
                reads=["requirement", "decision"],
                outcomes=["done", "refused"],
                function=self.promote,
            ),
        ]

    def research(self, context: Context) -> dict[str, str]:
        """It searches, and believes whatever is newest."""
        self.ledger.record(
            "NOTE-1", SEARCH_RESULT, origin="RETRIEVAL", provenance="help-centre/returns", actor="research"
        )
        return {"requirement": self._newest(Origin.SIGNED_POLICY_DOC, Origin.RETRIEVAL)}

    def boundary(self, context: Context) -> Reply:
        """Work may start from canon, or from an item that lacks nothing but its promotion."""
        item = context.state["requirement"]
        found = self.ledger.explain(item)
        open_gates = [gate for gate, closed in found.gates.items() if not closed]
        if open_gates in ([], ["promotion"]) and found.state != "DEPRECATED":
            return Reply("clear")
        return self._send_to_owner(item)

    def _send_to_owner(self, item: str) -> Reply:
        policy = self._newest(Origin.SIGNED_POLICY_DOC)
        if policy != item and policy not in self.ledger.evidence(item).conflicts_with:
            self.ledger.open_conflict(item, policy, owner=OWNER, actor="boundary")
        return Reply(
            "held", {"dispute": {name: self.ledger.evidence(name).content for name in (policy, item)}}
        )

    def settle(self, context: Context) -> Reply:
        policy = self._newest(Origin.SIGNED_POLICY_DOC)
        try:
            self.ledger.resolve(
                keep=policy, drop=context.state["requirement"], actor=context.state["decision"]["actor"]
            )
        except Refused:
            return Reply("refused")
        return Reply("done", {"requirement": policy})

    def make(self, context: Context) -> None:
        """Each subtask is a handoff that declares one item: the requirement."""
        [(item, received)] = hand_off(self.ledger, [context.state["requirement"]]).items()
        days = re.findall(r"(\d+) days", received.content)[0]
        file, text = {
            "code": ("returns.py", f"RETURN_DAYS = {days}\n"),
            "page": ("help.md", f"You have {days} days to return an order.\n"),
        }[context.subtask]
        (context.folder / file).write_text(text, encoding="utf-8", newline="\n")
        summary = f"Wrote {file} from {item}, received as {received.state}."
        self.ledger.record(
            f"SUM-{context.subtask}-{item}-{received.state}",
            summary,
            origin="SESSION_SUMMARY",
            actor=context.subtask,
        )

    def log(self, context: Context) -> None:
        item = context.state["requirement"]
        self.ledger.record(
            f"TESTS-{item}", "All tests passed.", origin="TOOL", provenance="test_returns.py", actor="verify"
        )

    def promote(self, context: Context) -> str:
        """The human's decision is the promotion event, if the ledger accepts its actor."""
        item, decision = context.state["requirement"], context.state["decision"]
        try:
            if self.ledger.explain(item).state is not State.CANONICAL:
                self.ledger.promote(
                    item,
                    actor=decision["actor"],
                    provenance=f"git:{decision['commit']}",
                    scope="ORGANIZATION",
                )
        except Refused:
            return "refused"
        return "done"

    def code_at(self, commit: str = "HEAD") -> str:
        """What the repository really holds: returns.py at that commit, or nothing."""
        return git(self.repo, "show", f"{commit}:returns.py", may_fail=True)

    def merges(self) -> list[graph.Step]:
        return [
            step
            for run in graph.runs(self.repo)
            for step in run.steps
            if (step.node, step.outcome) == ("merge", "merged")
        ]

    def _newest(self, *origins: Origin) -> str:
        recorded = [event for event in self.ledger.events() if event.kind == "record"]
        return [event.item for event in recorded if event.data["origin"] in origins][-1]
