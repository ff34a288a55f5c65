"""A language model to ask: recorded by default, and live if the student names a server."""
