"""The closed sets of words that workflows and runs use."""

from enum import StrEnum


class Keyword(StrEnum):
    """A word of workflow.toml or of a run. It equals its text, and is shown as that text."""

    def __repr__(self) -> str:
        return repr(self.value)


class Kind(Keyword):
    """Who does a node's work."""

    AGENT = "agent"
    DETERMINISTIC = "deterministic"
    HUMAN = "human"


class Role(Keyword):
    """What a node means for the merge: only work that a `verify` node has passed may reach a `merge`."""

    WORK = "work"
    VERIFY = "verify"
    MERGE = "merge"


class AgentProgram(Keyword):
    CLAUDE = "claude"
    CODEX = "codex"


class FanIn(Keyword):
    """The standard of a fan-in: every subtask must end well, or the first that does wins."""

    ALL = "all"
    ANY = "any"


class OnTimeout(Keyword):
    """What a human's silence means."""

    REJECT = "reject"
    ESCALATE = "escalate"


class Outcome(Keyword):
    """The outcomes that labkit itself knows. A node may declare others, and those count as bad."""

    DONE = "done"
    PASSED = "passed"
    FAILED = "failed"
    APPROVED = "approved"
    REJECTED = "rejected"
    ESCALATED = "escalated"
    MERGED = "merged"
    CONFLICT = "conflict"
    CANCELLED = "cancelled"  # a subtask that lost a race
    ERROR = "error"  # a subtask that broke during a race


GOOD = frozenset({Outcome.DONE, Outcome.PASSED, Outcome.APPROVED, Outcome.MERGED})


class Edge(Keyword):
    PLAIN = "plain"
    CONDITIONAL = "conditional"
    ROLLBACK = "rollback"


class Fault(Keyword):
    """What `check` can find."""

    UNKNOWN_NODE = "unknown_node"
    UNKNOWN_OUTCOME = "unknown_outcome"
    UNREACHABLE_NODE = "unreachable_node"
    MISSING_RULE = "missing_rule"
    OVERLAPPING_RULES = "overlapping_rules"
    READ_BEFORE_WRITE = "read_before_write"
    ENDLESS_LOOP = "endless_loop"
    BAD_FAN_OUT = "bad_fan_out"
    PARALLEL_WRITERS = "parallel_writers"
    SKIPS_VERIFICATION = "skips_verification"
    SKIPS_APPROVAL = "skips_approval"


class Status(Keyword):
    """Where a run stands."""

    RUNNING = "running"  # or killed: `run` resumes it
    WAITING = "waiting"
    FAILED = "failed"  # a node broke: `run` tries that node again
    STOPPED = "stopped"  # ended on a bad outcome, or at the cap on rounds
    DONE = "done"


class Cause(Keyword):
    """What settled an approval request."""

    ANSWER = "answer"  # a person's own word
    TIMEOUT = "timeout"
    CHANGED = "changed"  # the commit moved while the request waited
