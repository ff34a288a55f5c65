import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from labkit import graph, set_language
from labkit.graph import Node, Workflow, markdown


def test_the_diagram_labels_rules_dots_rollbacks_and_highlights(gated):
    lines = [line.strip() for line in graph.mermaid(gated, highlight="verify").splitlines()]
    assert {
        'n2{{"approval"}}',
        'n4(("end"))',
        "n0 --> n1",
        'n1 -->|"passed"| n2',
        'n1 -.->|"failed"| n0',
    } < set(lines)
    assert [line.split()[1] for line in lines if line.startswith("style")] == ["n1"]


def test_the_tables_give_each_edges_kind_and_each_fields_users(gated):
    kinds = [row["kind of edge"].split()[0] for row in graph.edge_rows(gated)]
    assert kinds == ["plain", "conditional", "rollback", "conditional", "rollback", "plain"]
    assert graph.field_rows(gated)[0] == {
        "state field": "feedback",
        "writers": "[state], approval",
        "readers": "make",
    }


def test_a_users_text_stays_text():
    text = "a | b\n# c <script>x</script> ![i](http://x) *d* `e|f` ``<b>`"
    workflow = Workflow([Node("__a__", responsibility=text)], "__a__ → end", name="<img src=x>")
    html = MarkdownIt("commonmark").enable("table").render(graph.graph_md(workflow))
    assert not any(tag in html for tag in ("<script", "<img", "<em", "<strong", "<b>"))
    assert "<td>a | b # c &lt;script&gt;" in html
    assert "#95;#95;a#95;#95;" in graph.mermaid(workflow)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"`` |\\*_a\n", "<b>", "__a__", "[a](b)"]), max_size=12).map("".join))
def test_no_text_makes_any_markup_but_code(text):
    tokens = MarkdownIt("commonmark").parseInline(markdown.inline(text))[0].children
    assert {token.type for token in tokens} <= {"text", "code_inline"}


def test_graph_md_is_in_the_students_language(gated):
    set_language("fa")
    text = graph.graph_md(gated)
    assert "## قواعد مسیریابی" in text and "یال بازگشت به عقب" in text
    assert '<div dir="ltr">\n\n```mermaid' in text


def test_a_graph_md_that_the_student_wrote_or_edited_is_kept(repo, gated):
    repo.write("graph.md", "mine")
    graph.draw(repo, gated)
    graph.draw(repo, gated)
    assert [path.name for path in repo.root.glob("graph.old*")] == ["graph.old1.md"]
    repo.write("graph.md", repo.read("graph.md") + "my note")
    graph.draw(repo, gated)
    assert repo.read("graph.old1.md") == "mine" and repo.read("graph.old2.md").endswith("my note")


def test_only_a_run_loads_langgraph(starter):
    code = (
        "import sys; from labkit import graph; graph.check(graph.load('.'));"
        "graph.summary('.'); graph.measures('.');"
        "heavy = ('lang', 'labkit.canon', 'labkit.study', 'labkit.views');"
        "print([name for name in sys.modules if name.startswith(heavy)])"
    )
    graph.run(starter)
    assert subprocess.check_output([sys.executable, "-c", code], cwd=starter, text=True).strip() == "[]"
