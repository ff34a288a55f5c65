"""The package under the course on governing AI agents."""

from labkit.i18n import set_language

__all__ = ["set_language"]
