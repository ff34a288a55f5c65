"""`labkit classify` on files as people save them."""

import csv
import io
import json
import zipfile
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from labkit.errors import BadInput
from labkit.files import long_json
from labkit.files.reading import MB, read_json
from labkit.paths import COURSE

TSV = (COURSE / "fixtures/section-12.tsv").read_text(encoding="utf-8")
ROWS = [line.split("\t") for line in TSV.splitlines()]
EXPECTED = [{"case_id": row[0], "state": row[8], "reason": row[9]} for row in ROWS[1:]]


@pytest.fixture
def classify(labkit, tmp_path):
    def run(content, name="cases.csv", form="json"):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status, out, err = labkit("classify", path, "--format", form)
        assert (status, bool(out), bool(err)) in [(0, True, False), (2, False, True)]
        return err or (json.loads(out) if form == "json" else out)

    return run


def joined(separator, rows=ROWS):
    return "".join(separator.join(row) + "\n" for row in rows)


def workbook(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        sheet["A2"].number_format = "000"
    book.save(data := io.BytesIO())
    return data.getvalue()


SAVED = {
    "pasted": TSV,
    "pasted with spaces": joined("   "),
    "commas": joined(","),
    "semicolons, mark, CRLF": joined(";").replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": TSV.replace("\n", "\r\n").encode("utf-16"),
    "old Mac": TSV.replace("\n", "\r"),
    "title and gaps": "جدول من, بخش ۱۲\n\n" + joined(",").replace("\n", "\n,,,\n\n"),
    "lower case and spaces": joined(" , ").lower().replace("/", " / "),
    "spaces for underscores": joined(
        ",",
        [
            [ROWS[0][0].title(), *ROWS[0][1:]],
            *([r[0], *(c.replace("_", " ") for c in r[1:])] for r in ROWS[1:]),
        ],
    ),
    "a title that names columns": "Cases by origin authority and provenance\n" + joined(","),
    "quoted": joined(",", [[f'"{cell}"' for cell in row] for row in ROWS]),
    "other order": joined(",", [row[::-1] for row in ROWS]),
    "Persian": joined("،").replace("،YES", "،\u200fبله").replace("،NO،", "،خ\u064aر،"),
    "Markdown": "".join(f"| {' | '.join(row)} |\n" for row in [ROWS[0], ["---"] * 10, *ROWS[1:]]),
    "header repeated": joined(",", [*ROWS[:4], ROWS[0], *ROWS[4:]]),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_text_table(classify, how):
    assert classify(SAVED[how]) == EXPECTED


def test_a_workbook(classify):
    assert (
        classify(workbook([["notes"]], [["Title"], [], *([None, *row] for row in ROWS)]), "c.XLSX")
        == EXPECTED
    )
    assert classify(workbook([ROWS[0], [7, *ROWS[1][1:]]]), "c.xlsx")[0]["case_id"] == "007"
    assert "Several sheets" in classify(workbook(ROWS, ROWS), "c.xlsx")
    assert "not a workbook" in classify(TSV, "c.xlsx")


def test_ids_stay_text(classify):
    ids = ["007", "NA", "=1+1", "مورد ۱", "\x1b[2J"]
    table = joined("\t", [ROWS[0], *([name, *ROWS[1][1:]] for name in ids)])
    assert [row["case_id"] for row in classify(table)] == ids
    written = list(csv.reader(io.StringIO(classify(table, form="csv"))))
    assert [row[0] for row in written[:5]] == ["\ufeffcase_id", "007", "NA", "'=1+1", "مورد ۱"]
    assert "\x1b" not in classify(table, form="table")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TSV.replace("NO\tAPPROVED", "NO\tAPROVED"), "row 6, column `promotion`: `APROVED` is not one of"),
        (TSV.replace("APPROVED\tOPEN", "APPROVED\t"), "row 7, column `conflict`: It is empty"),
        (joined(",", [ROWS[0], ROWS[1][:7]]), "row 2, column `filter_ok`: It is empty"),
        (TSV.replace("HANDOFF/DURABLE", "HANDOFF"), "row 5, column `scope_lifetime`: `HANDOFF` needs"),
        (TSV.replace("superseded_canon", ""), "row 8, column `case_id`"),
        (TSV.replace("filter_ok", "filter"), "missing: `filter_ok`"),
        (TSV.replace("\tstate", "\tConflict"), "`conflict` is given twice"),
        (TSV.replace("\tHOLD", '\t"HOLD'), "quotation marks"),
        (TSV.replace("YES", "بله").encode("cp1256"), "line 2: It is not Unicode text. Save it as UTF-8"),
        (joined(",", ROWS[:1]), "no cases"),
        ("", "Add a header row"),
        (joined(",", sorted(ROWS)), "row 1: This case is above the header"),
    ],
    ids=range(12),
)
def test_a_bad_table_names_the_place(classify, content, message):
    assert message in classify(content)


def test_files_past_the_limit_and_missing_files(classify, labkit, tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(200_000_001)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(tmp_path / "big.csv", "sheet")
    for name, cause in [("big.csv", "200 MB"), ("big.xlsx", "200 MB"), ("none.csv", "cannot be read")]:
        status, _, err = labkit("classify", tmp_path / name)
        assert status == 2 and cause in err and name in err
    for depth in (70, 100_000):
        assert "64 levels" in classify("[" * depth + "]" * depth, "c.json")


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.txt"])
def test_the_output_file_is_utf8_in_the_format_of_its_name(labkit, tmp_path, name):
    (path := tmp_path / "cases.tsv").write_text(TSV.replace("superseded_canon", "سند"), encoding="utf-8")
    assert labkit("classify", path, "-o", tmp_path / name) == (0, "", "")
    printed = labkit("classify", path, "--format", name[4:].replace("txt", "table"))[1]
    assert (tmp_path / name).read_bytes() == printed.encode() and "سند" in printed
    assert printed.startswith("\ufeff") == (name == "out.csv")


def test_the_output_never_replaces_the_input_and_is_untouched_by_a_bad_table(labkit, tmp_path):
    (path := tmp_path / "cases.tsv").write_text(TSV)
    (bad := tmp_path / "bad.tsv").write_text(TSV.replace("OPEN", "OPNE"))
    for source, cause in [(path, "Choose another file"), (bad, "OPNE")]:
        status, _, err = labkit("classify", source, "-o", path)
        assert status == 2 and cause in err and path.read_text() == TSV


def test_a_long_table_is_one_answer(classify):
    ids = [*map(str, range(10_500)), "a long id at the end"]
    table = joined(",", [ROWS[0], *([name, *ROWS[1][1:8]] for name in ids)])
    assert [row["case_id"] for row in classify(table)] == ids
    assert [row[0] for row in csv.reader(io.StringIO(classify(table, form="csv")))] == ["case_id", *ids]
    header, *lines = classify(table, form="table").splitlines()
    assert [line.index("CANONICAL") for line in lines] == [header.index("state")] * len(ids)


def test_a_bad_byte_deep_in_a_file_is_placed(classify):
    assert "line 600001: It is not Unicode" in classify("ی\n".encode() * 600_000 + b"\xff\n")


def evidence(row=0, /, **changes):
    data = json.loads((COURSE / "fixtures/cases.json").read_bytes())
    data["cases"][row] |= changes
    return json.dumps(data, indent=1)


def test_an_evidence_file(classify):
    for content in (
        evidence(),
        evidence().encode("utf-16"),
        evidence(scope=" organization").encode("utf-8-sig"),
    ):
        assert classify(content, "cases.json") == EXPECTED


@pytest.mark.parametrize(
    ("row", "changes", "state"),
    [
        (0, {"provenance_ref": " "}, "UNKNOWN"),
        (0, {"content_hash": None}, "UNKNOWN"),
        (5, {"content": "edited"}, "UNKNOWN"),
        (0, {"promotion_authority": None}, "UNKNOWN"),
        (0, {"promotion_authority": "support-lead"}, "PROVISIONAL"),
        (0, {"promotion_state": None}, "PROVISIONAL"),
        (0, {"authority_level": None}, "PROVISIONAL"),
        (0, {"source_origin": "TOOL", "authority_level": "DELEGATED"}, "EXTERNAL_UNTRUSTED"),
        (0, {"source_origin": "TOOL", "delegated_by": "policy-owner"}, "CANONICAL"),
        (0, {"conflict_state": "RESOLVED"}, "INCONCLUSIVE"),
        (5, {"conflict_state": "NONE", "conflicts_with": []}, "INCONCLUSIVE"),
        (5, {"conflict_state": "RESOLVED", "resolved_by": "policy-owner"}, "INCONCLUSIVE"),
        (7, {"declared_filter": None}, "HOLD"),
        (7, {"delivered": None}, "HOLD"),
        (3, {"delivered": ["POL-2026-09"]}, "CANONICAL"),
        (0, {"expected": {"state": "HOLD"}}, "CANONICAL"),
    ],
)
def test_missing_evidence_never_counts_as_present(classify, row, changes, state):
    assert classify(evidence(row, **changes), "c.json")[row]["state"] == state


def test_only_an_authorized_successor_deprecates(classify):
    data = json.loads(evidence(0, scope="WORKSPACE", promotion_authority="support-lead"))
    data["cases"] = [data["cases"][0], data["cases"][6] | {"conflicts_with": []}]
    del data["related"]
    assert [row["state"] for row in classify(json.dumps(data), "c.json")] == ["INCONCLUSIVE", "CANONICAL"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (evidence(2, scope="TEAM"), "row 3, column `scope`: `TEAM` is not one of"),
        (evidence(conflict_state=None), "row 1, column `conflict_state`: It is empty"),
        (evidence(supersedes_reff="x"), "Did you mean `supersedes_ref`"),
        (evidence(provenance_ref=False), "column `provenance_ref`: It must be text"),
        (evidence(delivered=5), "list of names"),
        (evidence(content="other"), "One id has two texts"),
        (evidence().replace('"format": 1', '"format": 2'), "format 1 only"),
        (evidence().replace('"format": 1', '"format": 1, "format": 1'), "given twice"),
        (evidence()[:-9], "not valid JSON"),
        ("[]", "must be an object"),
        (evidence(supersedes_ref="pol-2026-08"), "No item has the id `pol-2026-08`"),
        (evidence(conflicts_with="SUM-41, TOOL-77"), "No item has the id"),
    ],
    ids=range(12),
)
def test_bad_evidence_names_the_place(classify, content, message):
    assert message in classify(content, "c.json")


def test_supersession_passes_through_an_item_with_no_evidence(classify):
    data = json.loads(evidence(0, supersedes_ref="MIDDLE"))
    new, old = data["cases"][0], data["cases"][6] | {"conflicts_with": []}
    middle = old | {"canon_item_id": "MIDDLE", "content": None, "supersedes_ref": old["canon_item_id"]}
    rows = classify(json.dumps(data | {"cases": [old, new], "related": [middle]}), "c.json")
    assert [row["state"] for row in rows] == ["DEPRECATED", "CANONICAL"]


VALUE = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.integers() | st.text('a"\\ی😀]', max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=8,
)


@settings(max_examples=200)
@given(
    st.dictionaries(st.sampled_from("abc"), VALUE | st.lists(VALUE, max_size=3)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "", "", *',:]}"1 ']),
    st.integers(0, 60),
    st.integers(1, 9),
)
def test_json_read_in_pieces_is_what_is_read_whole(tmp_path_factory, data, encoding, slip, place, size):
    text = json.dumps(data, ensure_ascii=False, indent=size % 2 or None)
    path = tmp_path_factory.getbasetemp() / "pieces.json"
    path.write_text(text[:place] + slip + text[place:], encoding=encoding)
    with patch.object(long_json, "_AT_A_TIME", size):
        try:
            whole = read_json(path, MB)
        except BadInput as error:
            with pytest.raises(BadInput) as raised:
                long_json.read_long_json(path, MB)
            assert str(raised.value) == str(error)
        else:
            found = long_json.read_long_json(path, MB)
            lists = {key: list(part) for key, part in found.items() if isinstance(part, long_json.Packed)}
            assert found | lists == whole
            assert list(lists) == [key for key in whole if isinstance(whole[key], list)]


def test_a_long_evidence_file_is_one_answer(classify):
    data = json.loads(evidence())
    notes = [data["cases"][1] | {"canon_item_id": str(n), "content": f"{n}" * 5000} for n in range(200)]
    rows = classify(json.dumps(data | {"cases": [*data["cases"][:4], *notes, *data["cases"][4:]]}), "c.json")
    assert rows == [*EXPECTED[:4], *[EXPECTED[1]] * 200, *EXPECTED[4:]]


def test_an_error_shows_a_cells_control_characters_and_sends_none_to_the_terminal(labkit, tmp_path):
    (file := tmp_path / "cases.json").write_text(json.dumps({"\x1b[32mcases": []}))
    status, _out, err = labkit("classify", file)
    assert status == 2 and r"\x1b[32mcases" in err and "\x1b" not in err
