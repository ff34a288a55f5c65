import pytest

from labkit import graph, set_language
from labkit.errors import BadInput
from labkit.paths import COURSE

SAMPLE = COURSE / "fixtures/project08/workflows/p08-human-in-the-loop.toml"
TEXT = SAMPLE.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "  \r\n").encode(),
        TEXT.replace("→", "->").replace('kind = "human"', 'Kind = " Human "').encode(),
        TEXT.replace("nodes.verify", "nodes.Verify").replace('"7d"', '"۱۶۸ H"').encode(),
    ],
    ids=["bom", "utf-16", "crlf", "case", "digits"],
)
def test_a_file_as_people_save_it_is_the_same_workflow(tmp_path, saved):
    (tmp_path / "workflow.toml").write_bytes(saved)
    assert graph.load(tmp_path).outline() == graph.load(SAMPLE).outline()


BAD = [
    (TEXT.replace("version = 1", "version = 2"), "has format 2"),
    (TEXT.replace("reads =", "raeds =", 1), "node `research`: `raeds` .* Did you mean `reads`"),
    (TEXT.replace('"human"', '"humen"'), "node `approval`, `kind`: .* Did you mean `human`"),
    (TEXT.replace('"7d"', '"soon"'), "node `approval`, `timeout`"),
    (TEXT.replace('"7d"', "0"), "node `approval`, `timeout`"),
    (TEXT.replace('"7d"', "nan"), "node `approval`, `timeout`"),
    (TEXT.replace('"reject"', '"approve"'), "`on_timeout`: `approve` is not one of"),
    (TEXT.replace('["summary"]', '["decision"]'), "node `implement`: `decision` belongs to labkit"),
    (TEXT + '\nrules = ["a -> b"]', "Put `rules` above the first table"),
    ('[nodes.a]\ncommand = "echo hi"', r'command = \["…", "…"\]'),
    ('[nodes.a]\ncommand = ["x"]\nagent = "codex"', "has several: `command, agent`"),
    ("[nodes.verify]\nedits = true", "may not have `edits`"),
    ("[nodes.a]\n[nodes.A]", "`a` is given twice"),
    ("[nodes.end]", "`end` belongs to labkit"),
    ('[nodes."a b"]', "is not a name"),
    ("nodes.a = 1", r"\[nodes.a\]"),
    ("state.day = 2026-01-01\n[nodes.a]", "only what JSON can"),
    ("", "`nodes`: There must be 1 to 500, not 0"),
    ("rules = [", "not valid TOML"),
    ("".join(f"[nodes.n{n}]\n" for n in range(501)), "1 to 500, not 501"),
    (f'rules = "a -> {", ".join(f"n{n}" for n in range(65))}"\n[nodes.a]', "1 to 64, not 65"),
    ("state.x = " + "[" * 70 + "]" * 70, "nested deeper"),
    ("state.x = " + "[" * 100_000, "nested deeper"),
    ("a." * 2000 + "a = not parsed", "nested deeper"),
    ("#" * 1_000_001, "larger than the limit"),
]


@pytest.mark.parametrize(("text", "message"), BAD, ids=range(len(BAD)))
def test_bad_input_names_its_cause_and_place(tmp_path, text, message):
    (tmp_path / "workflow.toml").write_text(text, encoding="utf-8")
    with pytest.raises(BadInput, match=f"workflow.toml`.*{message}"):
        graph.load(tmp_path)


def test_a_responsibility_is_in_the_current_language():
    set_language("fa")
    assert graph.load(SAMPLE).nodes["merge"].responsibility == "کار را در همین شاخه ادغام می‌کند."
