"""The human node: the request, the form and state.md."""
