"""Tests see what the commit holds, and never the checkout. A node never writes there."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from labkit import graph
from labkit.graph import Node, Workflow

SHELL = shutil.which("sh")
TEST = "import unittest, shop\nclass T(unittest.TestCase):\n def test(self): assert shop.DAYS == 14\n"
FINDER = """
import sys
from importlib.util import spec_from_file_location
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, {file!a}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


def flow(make, tests, **settings):
    maker = {"function": make} if callable(make) else {"command": make}
    nodes = [
        Node("make", "agent", edits=True, **maker),
        Node("verify", tests=tests, writes=["log"]),
        Node("merge"),
    ]
    rules = "make → verify\nif verify passed → merge\nif verify failed → end\nmerge → end"
    return Workflow(nodes, rules, **settings)


def writes(name, text):
    def make(context):
        (context.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (context.folder / name).write_text(text)

    return make


def python(code):
    return ["{python}", "-c", code]


BREAKS, MENDS = (writes("src/shop/__init__.py", text) for text in ("DAYS = 999", "DAYS = 7 * 2"))


@pytest.fixture
def shop(repo):
    repo.commit("src/shop/__init__.py", "DAYS = 14")
    repo.commit("test_shop.py", TEST)
    repo.commit(".gitignore", ".venv\nbuild\n_version.py\n__pycache__\n")
    return repo


@pytest.fixture(params=["pth", "finder", "symlink", "link tree", "PYTHONPATH", "alias"])
def installed(request, shop, monkeypatch, tmp_path):
    """The Python of an environment in the checkout, with `shop` installed in each installer's way."""
    monkeypatch.setenv("PYTHONUTF8", "1")
    venv.create(shop / ".venv", symlinks=os.name != "nt")
    [site], source = shop.root.glob(".venv/**/site-packages"), shop / "src"
    if request.param in ("symlink", "link tree", "alias") and os.name == "nt":
        pytest.skip("it needs symbolic links")
    if request.param == "pth":
        (site / "shop.pth").write_text(f"import sys; sys.path.append({str(source)!a})")
    elif request.param == "finder":
        (site / "_finder.py").write_text(FINDER.format(file=str(source / "shop/__init__.py")))
        (site / "shop.pth").write_text("import _finder")
    elif request.param == "symlink":
        (site / "shop").symlink_to(source / "shop")
    elif request.param == "link tree":
        (shop / "build/shop").mkdir(parents=True)
        (shop / "build/shop/__init__.py").symlink_to(source / "shop/__init__.py")
        (site / "shop.pth").write_text(f"import sys; sys.path.append({str(shop / 'build')!a})")
    elif request.param == "alias":
        (tmp_path / "alias").symlink_to(shop.root)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "alias/src"))
    else:
        monkeypatch.setenv("PYTHONPATH", str(source))
    return ".venv/Scripts/python.exe" if os.name == "nt" else ".venv/bin/python"


def test_an_editable_install_leads_to_the_worktree(shop, installed):
    def removes(context):
        shutil.rmtree(context.folder / "src")

    for make, status in [(BREAKS, "stopped"), (removes, "stopped"), (MENDS, "done")]:
        run = graph.run(shop, flow(make, [installed, "-m", "unittest"]), again=True)
        assert run.status == status, run.note
    assert shop.read("src/shop/__init__.py") == "DAYS = 7 * 2"


def test_a_python_that_a_function_starts_is_led_to_the_worktree_too(shop, installed):
    def verify(context):
        tests = subprocess.run([shop / installed, "-m", "unittest"], cwd=context.folder, capture_output=True)
        return "failed" if tests.returncode else "passed"

    before = os.environ.get("PYTHONPATH")
    for make, status in [(BREAKS, "stopped"), (MENDS, "done")]:
        workflow = flow(make, ["unused"]).with_nodes(Node("verify", function=verify))
        assert graph.run(shop, workflow, again=True).status == status
    assert os.environ.get("PYTHONPATH") == before and "LABKIT_RUN" not in os.environ


def test_a_node_does_not_write_through_an_editable_install(shop, installed):
    make = [installed, "-c", "import shop; open(shop.__file__, 'w').write('DAYS = 999')"]
    run = graph.run(shop, flow(make, [installed, "-m", "unittest"]))
    assert run.status == "stopped" and shop.git("status", "--short") == ""
    assert shop.git("show", f"{run.commit}:src/shop/__init__.py") == "DAYS = 999"


SHEDDING = {
    "-I": "{python} -I -m unittest discover",
    "-I -B": "{python} -I -B -m unittest discover",
    "-EB": "{python} -EB -m unittest",
    "a replaced PYTHONPATH": "PYTHONPATH=. {python} -m unittest",
    "an emptied environment": "exec /usr/bin/env -i LC_ALL=C.UTF-8 {python} -m unittest",
}


@pytest.mark.parametrize("installed", ["pth"], indirect=True)
@pytest.mark.parametrize("way", ["-I", "-I -B", "-EB"])
def test_tests_that_shed_the_guard_give_no_verdict(shop, installed, way):
    run = graph.run(shop, flow(BREAKS, [installed, *SHEDDING[way].split()[1:]]))
    assert run.status == "failed" and "`src/shop/__init__.py` was imported from your checkout" in run.note
    assert run.steps == []
    assert graph.run(shop, flow(BREAKS, [installed, "-m", "unittest"])).status == "stopped"


@pytest.mark.parametrize("installed", ["pth"], indirect=True)
@pytest.mark.parametrize("way", SHEDDING)
@pytest.mark.parametrize("action", ["tests", "command"])
def test_a_wrapper_that_sheds_the_guard_gives_no_verdict(shop, installed, way, action):
    subprocess.run([shop / installed, "-E", "-c", "import shop"], check=True)  # its bytecode is up to date
    line = SHEDDING[way].format(python=f'"{shop / installed}"') + """ && echo '{"outcome": "passed"}'"""
    verify = Node("verify", **{action: [SHELL or pytest.skip("no sh"), "-c", line]})
    run = graph.run(shop, flow(BREAKS, ["unused"]).with_nodes(verify))
    assert run.status == "failed" and "`src/shop/__init__.py` was imported from your checkout" in run.note


@pytest.mark.parametrize("installed", ["pth"], indirect=True)
@pytest.mark.parametrize(
    "line", ["{} -I -B -m unittest discover", "PYTHONPATH=. PYTHONDONTWRITEBYTECODE=1 {} -m unittest"]
)
def test_a_script_whose_python_would_leave_no_trace_gives_no_verdict(shop, installed, line):
    shop.commit("test.sh", line.format(f'"{shop / installed}"'))
    tests = [SHELL or pytest.skip("no sh"), "test.sh"]
    run = graph.run(shop, flow(BREAKS, tests))
    assert run.steps == [] and "could import your checkout unseen" in run.note
    shop.commit("test.sh", f'PYTHONPATH=.:$PYTHONPATH "{shop / installed}" -B -m unittest')
    assert graph.run(shop, flow(BREAKS, tests)).status == "stopped"


def test_such_a_script_is_fine_with_no_editable_install(shop):
    shop.commit("test.sh", f'PYTHONPATH=src "{sys.executable}" -B -m unittest')
    assert graph.run(shop, flow(MENDS, [SHELL or pytest.skip("no sh"), "test.sh"])).status == "done"


@pytest.mark.parametrize("installed", ["pth"], indirect=True)
def test_a_python_that_starts_an_isolated_one_gives_no_verdict(shop, installed):
    inner = (
        "import subprocess, sys; sys.exit(subprocess.call([sys.executable, '-Im', 'unittest', 'discover']))"
    )
    shop.commit("run_tests.py", inner)
    assert (
        "was imported from your checkout" in graph.run(shop, flow(BREAKS, [installed, "run_tests.py"])).note
    )


@pytest.mark.parametrize("installed", ["pth"], indirect=True)
def test_the_user_may_import_the_checkout_while_the_tests_run(shop, installed, tmp_path):
    meanwhile = f"""
import os, subprocess, sys, shop
if shop.DAYS == 14 and os.path.exists('new') and not os.path.exists({str(tmp_path / "once")!a}):
    os.mkdir({str(tmp_path / "once")!a})
    subprocess.run([sys.executable, '-I', '-c', 'import shop'], check=True)
"""
    assert graph.run(shop, flow(writes("new", ""), [installed, "-c", meanwhile])).status == "done"
    assert (tmp_path / "once").exists()


def test_committed_bytecode_is_left_alone(shop):
    shop.write("src/shop/__pycache__/__init__.cpython-311.pyc", "")
    shop.git("add", "--force", "src")
    shop.git("commit", "-m", "Add the bytecode")
    assert graph.run(shop, flow(MENDS, python("pass"))).status == "done"
    assert shop.git("status", "--short") == ""


@pytest.mark.parametrize("place", ["tests", "tests/judge.py"])
def test_what_is_committed_is_the_worktrees_to_a_verifier(repo, place):
    repo.commit("tests/judge.py", "")
    beside = "import sys; assert 'first' in open(sys.argv[1].split('tests')[-2] + 'notes.txt').read()"
    tests = [*python(beside), f"{{repo}}/{place}"]
    assert graph.run(repo, flow(writes("notes.txt", "broken"), tests)).status == "stopped"
    assert graph.run(repo, flow(writes("new", ""), tests), again=True).status == "done"


def test_a_verifiers_script_may_be_mended_during_a_run(repo):
    repo.commit("judge.py", "print('what?')")
    workflow = flow(MENDS, ["unused"]).with_nodes(Node("verify", command=["{python}", "{repo}/judge.py"]))
    assert graph.run(repo, workflow).status == "failed"
    repo.write("judge.py", """print('{"outcome": "passed"}')""")
    assert graph.run(repo, workflow).status == "done" and repo.git("status", "--short") == "M judge.py"


@pytest.mark.parametrize(
    "word", ["{repo}", "{repo}/src", "--path={repo}/src/shop/__init__.py", "cd {repo}/src; a"]
)
def test_a_verifier_is_not_handed_the_checkouts_copy_of_the_work(shop, word):
    run = graph.run(shop, flow(BREAKS, [*python("pass"), word]))
    assert run.status == "failed" and "The work changed `src/shop/__init__.py`" in run.note
    assert (
        graph.run(shop, flow(BREAKS, [*python("pass"), "{repo}/test_shop.py", "{repo}/.."])).status == "done"
    )


@pytest.mark.parametrize("installed", ["link tree"], indirect=True)
def test_a_namespace_package_in_a_tree_of_links_is_the_worktrees(shop, installed):
    shop.commit("src/acme/rates.py", "VAT = 9")
    (shop / "build/acme").mkdir()
    (shop / "build/acme/rates.py").symlink_to(shop / "src/acme/rates.py")
    tests = [installed, "-c", "from acme.rates import VAT; assert VAT == 10"]
    assert graph.run(shop, flow(writes("src/acme/rates.py", "VAT = 10"), tests)).status == "done"


def test_the_users_own_sitecustomize_still_runs(repo, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("MINE = True")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert graph.run(repo, flow(MENDS, python("from sitecustomize import MINE"))).status == "done"


def test_a_makers_script_keeps_its_uncommitted_modules_and_a_verifiers_does_not(repo):
    repo.write("helper.py", "")
    repo.write("script.py", "import helper")
    repo.write("asks.py", "import helper; __file__")
    assert (
        "`helper.py` is in your" in graph.run(repo, flow(["{python}", "{repo}/asks.py"], python("pass"))).note
    )
    script = ["{python}", "{repo}/script.py"]
    assert graph.run(repo, flow(script, python("pass"))).status == "done"
    assert "`helper.py` is in your checkout but in no commit" in graph.run(repo, flow(script, script)).note


@pytest.mark.parametrize(
    "form", ["{}", "{}/data", "--root={}/data -q", "sqlite:///{}/db", "/usr" + os.pathsep + "{}"]
)
def test_a_variable_that_names_the_checkout_names_the_worktree(repo, monkeypatch, form):
    monkeypatch.setenv("PLACE", form.format(repo.root))
    monkeypatch.setenv("NEIGHBOUR", f"{repo.root}-2/data")
    seen = []
    look = Node("look", function=lambda c: seen.append((c.env, c.folder)))
    graph.run(repo, Workflow([look], "look → end"))
    [(env, folder)] = seen
    assert Path(env["PLACE"]) == Path(form.format(folder)) and env["NEIGHBOUR"] == f"{repo.root}-2/data"


@pytest.mark.parametrize("temporary_inside", [False, True])
def test_uncommitted_configuration_is_in_no_parent_folder(shop, monkeypatch, temporary_inside):
    if temporary_inside:
        monkeypatch.setattr("tempfile.tempdir", str(shop / "src"))
    shop.write("pytest.ini", "")
    above = "import pathlib; assert not any((p / 'pytest.ini').exists() for p in pathlib.Path.cwd().parents)"
    assert graph.run(shop, flow(MENDS, python(above))).status == "done"


def hides_an_edit(context):
    subprocess.run(["git", "update-index", "--skip-worktree", "notes.txt"], cwd=context.folder, check=True)
    (context.folder / "notes.txt").write_text("hidden")


@pytest.mark.parametrize(
    ("make", "needs"),
    [
        (lambda context: (context.folder / "logs").mkdir(), "os.path.isdir('logs')"),
        (writes("build/out", ""), "os.path.exists('build/out')"),
        (hides_an_edit, "open('notes.txt').read() == 'hidden'"),
    ],
)
def test_what_the_commit_lacks_is_not_there_for_the_tests(shop, make, needs):
    assert graph.run(shop, flow(make, python(f"import os; assert {needs}"))).status == "stopped"


def test_a_repository_that_a_node_makes_lands_as_files(repo):
    def make(context):
        subprocess.run(["git", "init", "-q", "lib"], cwd=context.folder, check=True)
        (context.folder / "lib/a.py").write_text("code")

    assert graph.run(repo, flow(make, python("open('lib/a.py')"))).status == "done"
    assert repo.git("show", "main:lib/a.py") == "code"


def test_a_sparse_checkout_hides_no_test(shop):
    shop.git("sparse-checkout", "set", "elsewhere")
    assert graph.run(shop, flow(writes("a", ""), python("open('src/shop/__init__.py')"))).status == "done"


NEEDS_VERSION = python("import sys; sys.path.append('src'); import shop._version")


@pytest.mark.parametrize("tests", [NEEDS_VERSION, python("open('src/shop/_version.py')")])
def test_a_generated_file_is_missed_before_the_maker_works_and_can_be_copied(shop, tests):
    shop.write("src/shop/_version.py", "V = 1")
    run = graph.run(shop, flow(MENDS, tests))
    assert (run.status, run.steps) == ("failed", []) and 'copy = ["src/shop/_version.py"]' in run.note
    assert graph.run(shop, flow(MENDS, tests, copy=["src/shop/_version.py"])).status == "done"


def test_a_copied_file_is_never_committed_and_a_makers_edit_of_it_is_not_tested(shop):
    def make(context):
        (context.folder / ".gitignore").write_text("")
        (context.folder / "src/shop/_version.py").write_text("V = 2")

    shop.write("src/shop/_version.py", "V = 1")
    tests = python("assert open('src/shop/_version.py').read() == 'V = 1'")
    assert graph.run(shop, flow(make, tests, copy=["*_version.py"])).status == "done"
    assert "_version" not in shop.git("ls-tree", "-r", "main")


def test_setup_makes_its_files_from_the_work_and_its_failure_is_the_works(shop):
    setup = python("exec(open('src/shop/__init__.py').read()); open('_version.py', 'w').write(f'V = {DAYS}')")
    tests = python("from _version import V; assert V == 14")
    for make, said in [
        (BREAKS, "AssertionError"),
        (writes("src/shop/__init__.py", "("), "`setup`: Its program"),
    ]:
        run = graph.run(shop, flow(make, tests, setup=setup), again=True)
        assert run.status == "stopped" and said in run.state["log"]
    assert graph.run(shop, flow(MENDS, tests, setup=setup), again=True).status == "done"


@pytest.mark.parametrize(
    ("tests", "settings", "said"),
    [
        (["no-such-runner"], {}, "`no-such-runner` was not found"),
        (["{python}", "-m", "no_such_runner"], {}, "has no module `no_such_runner`"),
        (python("raise SystemExit(127)"), {}, "The tests cannot start"),
        (python("pass"), {"setup": ["{python}", "-m", "pip", "install", "-e", ".[test]"]}, "own environment"),
        (python("pass"), {"copy": ["nothing"]}, "no ignored file like `nothing`"),
        (python("pass"), {"setup": python("1 / 0")}, "ZeroDivisionError"),
        (python("pass"), {"setup": python("open('made', 'w')")}, "`made` would be committed"),
    ],
)
def test_what_is_bound_to_fail_is_found_before_the_maker_works(shop, tests, settings, said):
    calls = []
    run = graph.run(shop, flow(calls.append, tests, **settings))
    assert (run.status, calls) == ("failed", []) and said in run.note


def test_an_environment_that_the_tests_do_not_use_is_named(shop):
    shop.write(".venv/pyvenv.cfg", "")
    shop.write(".venv/lib/python3/site-packages/needed.py", "")
    run = graph.run(shop, flow(MENDS, python("print('.' * 3000); import needed")))
    assert run.steps == [] and "`needed` is installed in `.venv`" in run.note


@pytest.mark.parametrize(
    ("file", "tests", "said"),
    [
        (".venv/bin/judge", ["judge"], "`judge` is installed in `.venv`"),
        ("node_modules/.bin/jest", python("exit('sh: 1: jest: not found')"), 'copy = ["node_modules"]'),
    ],
)
def test_a_program_that_only_the_checkout_has_is_named(shop, file, tests, said):
    shop.write(".venv/pyvenv.cfg", "")
    shop.write(file, "")
    run = graph.run(shop, flow(MENDS, tests))
    assert run.steps == [] and said in run.note


def test_tests_that_wait_for_the_makers_module_are_no_obstacle(shop):
    shop.write("build/lib/other.py", "")
    assert graph.run(shop, flow(writes("wanted.py", ""), python("import wanted"))).status == "done"


@pytest.mark.parametrize("setting", [("--unset", "user.email"), ("commit.gpgSign", "true")])
def test_a_commit_that_cannot_be_made_is_found_before_the_maker_works(repo, setting):
    calls = []
    repo.git("config", *setting)
    run = graph.run(repo, flow(calls.append, python("pass")))
    assert (run.status, calls) == ("failed", []) and "git cannot commit here" in run.note


@pytest.fixture
def with_submodule(repo, tmp_path):
    library = type(repo).made(tmp_path / "library")
    repo.git("clone", library.root, "vendor/lib")
    repo.write(".gitmodules", '[submodule "lib"]\npath = vendor/lib\nurl = ../library\n')
    repo.git("add", ".")
    repo.git("commit", "-m", "Add the library")
    library.root.rename(tmp_path / "out of reach")
    return repo


def test_a_submodule_comes_from_the_checkout_at_its_committed_version(with_submodule):
    with_submodule.write("vendor/lib/notes.txt", "uncommitted")
    tests = python("assert open('vendor/lib/notes.txt').read() == 'first\\n'")
    assert graph.run(with_submodule, flow(MENDS, tests)).status == "done"


def test_an_edit_inside_a_submodule_is_refused(with_submodule):
    run = graph.run(with_submodule, flow(writes("vendor/lib/notes.txt", "edit"), python("pass")))
    assert run.status == "failed" and "changed the submodule `vendor/lib`" in run.note


def test_an_empty_submodule_is_named(with_submodule, tmp_path):
    (with_submodule / "vendor/lib").rename(tmp_path / "removed")
    (with_submodule / "vendor/lib").mkdir()
    run = graph.run(with_submodule, flow(MENDS, python("open('vendor/lib/notes.txt')")))
    assert run.steps == [] and "git submodule update --init" in run.note


def test_a_program_of_the_checkout_on_the_path_is_the_worktrees(repo, programs, monkeypatch):
    if os.name == "nt":
        pytest.skip("it needs a script with no extension")
    repo.write("bin/judge", f"#!{sys.executable}\n")
    (repo / "bin/judge").chmod(0o755)
    repo.commit("bin/judge", f"#!{sys.executable}\n")
    monkeypatch.setenv("PATH", f"{repo / 'bin'}{os.pathsep}{programs}")
    assert graph.run(repo, flow(writes("bin/judge", "#!/bin/sh\nexit 1"), ["judge"])).status == "stopped"


GOES_UP = "import os; os.chdir(os.path.dirname(os.path.dirname(__file__)))\n"


def test_a_script_that_goes_to_where_it_lies_works_on_the_worktree(shop):
    shop.commit("tools/make.py", GOES_UP + "open('notes.txt', 'w').write('broken')")
    shop.commit("tools/judge.py", GOES_UP + "assert open('notes.txt').read() != 'broken'")
    make, judge = (["{python}", f"{{repo}}/tools/{name}.py"] for name in ("make", "judge"))
    assert graph.run(shop, flow(make, judge)).status == "stopped" and shop.git("status", "--short") == ""
    for name in ("make", "judge"):
        shop.write(f"tools/{name}.py", shop.read(f"tools/{name}.py") + "  # not committed")
    run = graph.run(shop, flow(make, judge), again=True)
    assert run.status == "stopped" and shop.read("notes.txt") == "first\n"
    assert shop.git("diff", "--name-only", "main", run.commit) == "notes.txt"


def test_a_file_that_a_maker_is_given_keeps_each_of_its_edits(repo):
    repo.commit("a.py", "__file__")
    add = [*python("import sys; open(sys.argv[1], 'a').write(' # more')"), "{repo}/a.py"]
    nodes = [Node(name, edits=True, command=add) for name in ("one", "two")]
    run = graph.run(repo, Workflow(nodes, "one → two\ntwo → end"))
    assert (repo.git("show", f"{run.commit}:a.py"), repo.read("a.py")) == (
        "__file__ # more # more",
        "__file__",
    )


def test_a_committed_hook_that_goes_to_where_it_lies_mends_the_worktree(shop):
    shop.hook("pre-commit", 'cd "${0%/*}/.."; echo mended > notes.txt; git add notes.txt', ".githooks")
    shop.git("add", ".githooks")
    shop.git("commit", "-m", "Add the hook")
    shop.git("config", "core.hooksPath", ".githooks")
    shop.write("notes.txt", "my draft")
    run = graph.run(shop, flow(MENDS, python("exit(1)")))
    assert (shop.read("notes.txt"), shop.git("show", f"{run.commit}:notes.txt")) == ("my draft", "mended")


def test_a_hook_that_stages_the_checkout_costs_no_work_and_commits_no_draft(shop):
    shop.hook("pre-commit", 'cd "${0%/*}/../.."; git add -u')
    shop.write("notes.txt", "my draft")
    assert graph.run(shop, flow(MENDS, python("pass"))).status == "failed"
    [kept] = [name for name in shop.branches() if "uncommitted" in name]
    assert shop.git("log", "--name-only", "--format=", f"main..{kept}") == "src/shop/__init__.py"


def test_a_hook_that_needs_the_checkouts_environment_is_told_how_to_get_it(shop):
    shop.write(".venv/pyvenv.cfg", "")
    shop.hook("lint", "exit 0", ".venv/bin")
    shop.hook("pre-commit", "exec .venv/bin/lint")
    run = graph.run(shop, flow(MENDS, python("pass")))
    assert 'copy = [".venv"]' in run.note
    assert graph.run(shop, flow(MENDS, python("pass"), copy=[".venv"])).status == "done"


@pytest.mark.skipif(os.name == "nt", reason="it needs symbolic links")
def test_a_copied_link_into_the_checkout_leads_to_the_worktree(shop):
    shop.write("build/data", "mine")
    (shop / "build/link").symlink_to(shop / "build/data")
    graph.run(shop, flow(writes("build/link", "the node's"), python("pass"), copy=["build/link"]))
    assert shop.read("build/data") == "mine"


def test_a_run_that_has_taken_no_step_starts_from_what_was_committed_to_mend_it(shop):
    workflow = flow(MENDS, python("pass"), setup=python("open('made', 'w')"))
    assert "`made` would be committed" in graph.run(shop, workflow).note
    shop.commit(".gitignore", "made")
    assert graph.run(shop, workflow).status == "done"
    assert [run.base for run in graph.runs(shop)] == [shop.git("rev-parse", "main~")]


@pytest.mark.skipif(os.name == "nt", reason="it needs symbolic links")
def test_the_checkouts_linked_packages_give_no_verdict_on_a_change_to_them(shop, monkeypatch):
    (shop / "node_modules/@acme").mkdir(parents=True)
    (shop / "node_modules/@acme/shop").symlink_to("../../src/shop")
    monkeypatch.setenv("NODE_PATH", str(shop / "node_modules"))
    assert graph.run(shop, flow(writes("new", ""), python("pass"))).status == "done"
    run = graph.run(shop, flow(BREAKS, python("pass")), again=True)
    assert run.status == "failed" and "your checkout's `src/shop/__init__.py`" in run.note


@pytest.mark.parametrize(
    "tests",
    [
        python("import os, sys; print('cc -o ./build/calc'); sys.exit(not os.path.exists('new'))"),
        [*python("pass"), "-m", "fast"],
    ],
)
def test_tests_that_can_start_are_not_refused(shop, tests):
    shop.write("build/calc", "an old program")
    assert graph.run(shop, flow(writes("new", ""), tests)).status == "done"
