"""What a workflow is: nodes, rules, its file and its checks. Nothing here runs git or a process."""
