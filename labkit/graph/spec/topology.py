"""What follows from a workflow's rules alone: its subtasks, and which rules go back."""

from labkit.graph.spec.rules import Rule
from labkit.graph.spec.words import Edge
from labkit.graph.spec.workflow import Workflow
from labkit.walk import reach


class Topology:
    """The shape of a workflow. A subtask is named after its first node, and runs from there to a fan-in.

    `members` holds each subtask's nodes, `subtask_of` each such node's subtask, `fan_in_of` each subtask's
    fan-in node, and `rollbacks` the rules that lead back into a loop.
    """

    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow
        nodes = workflow.nodes
        heads = {name for rule in workflow.rules if len(rule.targets) > 1 for name in rule.targets}
        self.members = {
            head: reach([head], lambda name: [n for n in self.after(name) if not nodes[n].fan_in])
            for head in nodes
            if head in heads
        }
        self.subtask_of = {name: head for head, members in self.members.items() for name in members}
        self.fan_in_of = {
            head: next((n for name in members for n in self.after(name) if nodes[n].fan_in), "")
            for head, members in self.members.items()
        }
        self.rollbacks: set[Rule] = set()
        self._find_rollbacks()

    def after(self, name: str) -> list[str]:
        """The nodes that can follow this one."""
        targets = (target for rule in self.workflow.leaving(name) for target in rule.targets)
        return [target for target in targets if target in self.workflow.nodes]

    def fans_out(self, rule: Rule) -> bool:
        """Whether a rule starts subtasks. One that sends one subtask back to work is a fan-out of one."""
        return rule.source not in self.subtask_of and any(name in self.subtask_of for name in rule.targets)

    def kind(self, rule: Rule) -> Edge:
        """The kind of edge that a rule draws."""
        if rule in self.rollbacks:
            return Edge.ROLLBACK
        return Edge.CONDITIONAL if rule.condition else Edge.PLAIN

    def _find_rollbacks(self) -> None:
        """A depth-first walk. Every loop has a rule that returns to its path, so rounds bound a run."""
        start = self.workflow.start
        seen, path = {start}, {start: iter(self._moves(start))}
        while path:
            for rule, stop in next(reversed(path.values())):
                if stop in path and rule:
                    self.rollbacks.add(rule)
                elif stop not in seen:
                    seen.add(stop)
                    path[stop] = iter(self._moves(stop))
                    break
            else:
                path.popitem()

    def _moves(self, stop: str) -> list[tuple[Rule | None, str]]:
        """All the subtasks of one fan-in are entered through a single stop, `→ FAN_IN`."""
        if stop.startswith("→"):
            return [(None, head) for head, fan_in in self.fan_in_of.items() if stop == f"→ {fan_in}"]
        return [
            (rule, f"→ {self.fan_in_of.get(rule.targets[0])}" if self.fans_out(rule) else rule.targets[0])
            for rule in self.workflow.leaving(stop)
        ]
