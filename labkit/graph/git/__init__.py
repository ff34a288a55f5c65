"""All that touches git: the repository, worktrees and merges."""
