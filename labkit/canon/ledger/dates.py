"""When an event happened. An event keeps the zone that it was written in, so its day is the same anywhere."""

from contextlib import suppress
from datetime import UTC, date, datetime, time

from labkit.canon.ledger.events import Refused
from labkit.errors import BadInput
from labkit.i18n import _
from labkit.text import fold

When = date | datetime | str


def read_when(when: When) -> date | datetime:
    """The day or the instant that `when` names. A time with no zone is local."""
    if isinstance(when, str):
        typed = fold(when).upper().replace("/", "-")
        with suppress(ValueError):
            when = date.fromisoformat(typed) if len(typed) <= 10 else datetime.fromisoformat(typed)
    if not isinstance(when, date) or when.year < 1900:  # 1405 is a Solar Hijri year
        raise BadInput(_("`{when}` is not a Gregorian date. Write it like `2026-09-15`.", when=when))
    return when.astimezone() if isinstance(when, datetime) and not when.tzinfo else when


def as_precise_as(when: date | datetime, moment: datetime) -> date | datetime:
    """`moment` in a form that compares with `when`: itself, or just its day."""
    return moment if isinstance(when, datetime) else moment.date()


def next_moment(at: When | None, now: datetime, last: datetime) -> datetime:
    """The moment of an event dated `at`, or undated, that follows an event of the moment `last`.

    Neither instants nor days ever go back, so that asking about either gives a beginning of the ledger.
    """
    now = max(now.astimezone(), last)
    when = read_when(at) if at else now
    if when < as_precise_as(when, last):
        raise _too_early(at, last)
    if not isinstance(when, datetime):
        if moment := _first_free_moment(when, last, now):
            return moment
        if when <= now.date():  # another zone's writer has recorded an event since this day ended
            raise _too_early(at, last)
    elif when <= now:
        return when if when.date() >= last.date() else when.astimezone(last.tzinfo)
    raise Refused(_("`{when}` is in the future. Check the date and the clock.", when=at))


def same_moment(at: When | None, moment: datetime) -> datetime:
    """The moment of a transaction, for a later event in it that is undated or dated alike."""
    if at and (when := read_when(at)) != as_precise_as(when, moment):
        message = _("A transaction has one moment, and this one's is `{moment}`. Begin another for `{when}`.")
        raise Refused(message.format(moment=moment.isoformat(" "), when=at))
    return moment


def _first_free_moment(day: date, last: datetime, now: datetime) -> datetime | None:
    """The earliest moment of `day` from `last` to `now`: by local time, or else in UTC or `last`'s zone."""
    for zone in (None, UTC, last.tzinfo):
        with suppress(OSError, OverflowError, ValueError):  # Windows has no local time before 1970
            moment = max(datetime.combine(day, time.min, zone).astimezone(zone), last).astimezone(zone)
            if moment.date() == day and moment <= now:
                return moment
    return None


def _too_early(at: When | None, last: datetime) -> Refused:
    message = _("`{when}` is before the newest event, of `{last}`. The past cannot be changed.")
    return Refused(message.format(when=at, last=last.isoformat(" ", "minutes")))
