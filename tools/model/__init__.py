"""Runs a real model, and records its replies."""
