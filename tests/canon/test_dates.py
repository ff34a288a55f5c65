"""Days and moments in a ledger, in several zones, and files that the first release wrote."""

import shutil
import time
from datetime import UTC, date, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest

from labkit.canon import Ledger, Refused, classify, read_evidence
from labkit.canon.story import shop

STORED = Path(__file__).with_name("stored")  # written by labkit at commit 94dd5fc
TEHRAN, LOS_ANGELES = "IRST-3:30", "PST8PDT"
ZONES = ["UTC0", TEHRAN, LOS_ANGELES, "LINT-14", "AOE12"]


@pytest.fixture
def move_to():
    if not hasattr(time, "tzset"):
        pytest.skip("a process cannot change its zone here")
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


def standing_at(local_time, path=None):
    now = datetime.fromisoformat(local_time).astimezone(UTC)
    return Ledger(path, promoters={"owner": ["ORGANIZATION"]}, clock=lambda: now)


def enact(ledger, item, at=None):
    ledger.record(item, item, origin="SIGNED_POLICY_DOC", authority="ORG_POLICY", provenance="p.pdf", at=at)
    return ledger.promote(item, actor="owner", provenance="minutes", scope="ORGANIZATION", at=at)


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("hour", ["00:30", "23:30"])
@pytest.mark.parametrize("at", [None, "2026-09-15", "2026-09-15T00:10"])
def test_a_day_is_the_same_day_wherever_it_is_written_and_read(move_to, zone, hour, at):
    move_to(zone)
    ledger = standing_at(f"2026-09-15T{hour}")
    enact(ledger, "OLD", "2026-09-14")
    enact(ledger, "NEW", at)
    ledger.supersede("OLD", by="NEW", actor="owner", at=at)
    assert ledger.canon("2026-09-14T23:59") == ["OLD"]
    for reader in ZONES:
        move_to(reader)
        assert [ledger.canon(f"2026-09-{day}") for day in (13, 14, 15)] == [[], ["OLD"], ["NEW"]]
        assert str(ledger.events()[-1]).startswith("`2026-09-15`")
        assert {event.item for event in ledger.events("2026-09-14")} == {"OLD"}


def test_writers_in_two_zones_never_turn_the_day_back(move_to, tmp_path):
    move_to(TEHRAN)
    with standing_at("2026-09-15T01:00", tmp_path / "l.sqlite") as ledger:
        enact(ledger, "A")
    move_to(LOS_ANGELES)
    with standing_at("2026-09-14T15:00", tmp_path / "l.sqlite") as ledger:
        for at, cause in [("2026-09-14", "past cannot be changed"), ("2026-09-16", "future")]:
            with pytest.raises(Refused, match=cause):
                enact(ledger, "B", at)
        assert enact(ledger, "B").at.date() == enact(ledger, "C", "2026-09-15").at.date() == date(2026, 9, 15)
        assert (ledger.canon("2026-09-14"), ledger.canon("2026-09-15")) == ([], ["A", "B", "C"])


def test_the_story_is_the_same_in_every_zone(move_to):
    heads = set()
    for zone in ZONES:
        move_to(zone)
        heads.add(shop().head)
    assert len(heads) == 1


@pytest.mark.parametrize(("first", "then"), [(None, None), ("2026-09-01", None), (None, "2026-09-15")])
def test_a_transaction_has_one_moment(first, then):
    ticks = (datetime(2026, 9, 15, 12) + timedelta(seconds=tick) for tick in count())
    ledger = Ledger(promoters={"owner": ["ORGANIZATION"]}, clock=ticks.__next__)
    enact(ledger, "OLD", "2026-08-01")
    with ledger.transaction():
        promotion = enact(ledger, "NEW", first)
        with ledger.transaction():
            ledger.supersede("OLD", by="NEW", actor="owner", at=then)
    assert {event.at for event in ledger.events()[2:]} == {promotion.at}
    assert ledger.canon(promotion.at) == ["NEW"] and enact(ledger, "LATER").at > promotion.at


def test_a_transaction_of_two_dates_is_refused_whole():
    ledger = standing_at("2026-09-15T12:00")
    with pytest.raises(Refused, match=r"one moment.*2026-09-01.*2026-09-02"), ledger.transaction():
        enact(ledger, "A", "2026-09-01")
        enact(ledger, "B", "2026-09-02")
    assert ledger.events() == [] and enact(ledger, "B", "2026-09-02").at.date() == date(2026, 9, 2)


@pytest.mark.parametrize("zone", ZONES)
def test_a_ledger_of_the_first_release_opens_unchanged_and_goes_on(move_to, tmp_path, zone):
    move_to(zone)
    path = Path(shutil.copy(STORED / "ledger.sqlite", tmp_path))
    with Ledger(path, clock=lambda: datetime(2026, 10, 1, tzinfo=UTC)) as ledger:
        days = ["2026-08-02", "2026-08-03", "2026-09-14", "2026-09-15", None]
        assert [ledger.canon(day) for day in days] == [[], ["OLD"], ["OLD"], ["NEW"], ["NEW", "RATES"]]
        assert path.read_bytes() == (STORED / "ledger.sqlite").read_bytes()
        ledger.resolve(keep="NEW", drop="TOOL", actor="owner")
        assert ledger.audit("8a94e1ae3a4164ecb0c86bb5b30550e2d7132cb4efa4e6ad5bff1f7e389e66e0") == []
        assert ledger.evidence("NEW").conflicts_with == ()


def test_an_evidence_file_of_the_first_release_opens():
    states = [classify(item.case).state for item in read_evidence(STORED / "evidence.json")]
    assert states == ["DEPRECATED", "CANONICAL", "CANONICAL", "EXTERNAL_UNTRUSTED"]
