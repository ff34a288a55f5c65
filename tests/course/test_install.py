"""The wheel and start.py, with no network but this machine's."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tomllib
import zipfile
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution, distributions
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from packaging.requirements import Requirement

from labkit.paths import COURSE
from tools import causes, environment, install, socks, stick

FOLDERS = ("labkit", "notebooks", "fixtures", "assessment", "lab")


def run(*command, cwd, **env):
    env = {**os.environ, "PIP_NO_INDEX": "1", **env}
    return subprocess.run([sys.executable, *command], cwd=cwd, env=env, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(COURSE / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(COURSE / file, source)
    shipped = {
        path.relative_to(source).as_posix() for folder in FOLDERS for path in (source / folder).rglob("*.*")
    }
    assert run("-m", "pip", "wheel", "--no-deps", "--no-build-isolation", ".", cwd=source).returncode == 0
    return next(source.glob("*.whl")), shipped


def test_the_wheel_holds_the_whole_course_and_works_outside_the_checkout(wheel, tmp_path):
    path, shipped = wheel
    with zipfile.ZipFile(path) as archive:
        assert {
            name.removeprefix("labkit/data/") for name in archive.namelist() if ".dist-info" not in name
        } == shipped
        archive.extractall(site := tmp_path / "site")
    data = site / "labkit/data"
    found = run("-c", "from labkit.paths import COURSE; print(COURSE.parts[-3:])", cwd=site)
    assert found.stdout.strip() == str(data.parts[-3:])
    for command in (
        ["classify", data / "fixtures/cases.json"],
        ["reset", "03"],
        ["review"],
        ["graph", "init", tmp_path / "r"],
    ):
        assert run("-m", "labkit", *command, cwd=site).returncode == 0


def clone_at(folder, requirements=""):
    shutil.copytree(COURSE / "tools", folder / "tools")
    for file in ("start.py", "pyproject.toml"):
        shutil.copy(COURSE / file, folder)
    (folder / "requirements.txt").write_text(requirements)
    return folder


def add_wheel(folder, name, version, files):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")


def add_installer(folder):
    found = distribution("installer")
    files = {str(file): file.read_binary() for file in found.files if file.suffix in (".py", ".exe")}
    add_wheel(folder, "installer", "1", files)


def test_start_py_takes_up_a_failed_install_from_a_stick_and_then_needs_no_wheels(wheel, tmp_path):
    clone = clone_at(tmp_path / "دورهٔ من", "installer==1\nlabkit\n")
    (wheels := clone / "wheels").mkdir()
    add_installer(wheels)
    failed = run("start.py", "review", cwd=clone)
    assert (
        failed.returncode == 1 and "for labkit" in failed.stderr and "from the stick again" in failed.stderr
    )
    (clone / ".venv/mine.txt").write_text("not labkit's")
    shutil.copy(wheel[0], wheels)
    assert "Q1 boundary" in run("start.py", "--lang", "en", "review", cwd=clone).stdout
    [command] = clone.glob(".venv/[bS]*/labkit*")
    assert b"Q1 boundary" in subprocess.check_output([command, "--lang", "en", "review"])
    shutil.rmtree(wheels)
    later = run(clone / "start.py", "classify", "missing.csv", cwd=tmp_path)
    assert (later.returncode, later.stdout) == (2, "") and (clone / ".venv/mine.txt").exists()
    (clone / "requirements-dev.txt").write_text("")
    # ruff and the rest are not in this environment, so every check fails, and that must show.
    tested = run("start.py", "test", cwd=clone)
    assert tested.returncode == 1 and "requirements-dev.txt" in tested.stdout and "FAILED" in tested.stdout


def test_an_update_replaces_what_changed_and_an_interrupted_install_is_mended(tmp_path):
    (wheels := clone_at(tmp_path) / "wheels").mkdir()
    add_installer(wheels)
    add_wheel(wheels, "Two_Words", "1", {"small_old.py": "old"})
    add_wheel(wheels, "Two_Words", "2", {"small_new.py": "new"})
    # What a Python that has since been removed left behind.
    (left := tmp_path / ".venv/labkit-installed").parent.mkdir()
    left.touch()
    (tmp_path / ".venv/pyvenv.cfg").write_text(f"home = {tmp_path / 'gone'}\nversion = 3.11.0\n")
    (tmp_path / ".venv/compiled-for-it").touch()

    def installed(version):
        pins = f"installer==1\ntwo-words=={version}\ntwo-words==9 ; python_version < '3'\n"
        (tmp_path / "requirements.txt").write_text(pins)
        assert run("-c", "import start; start.install()", cwd=tmp_path).stderr == ""
        return {file: file.read_text() for file in tmp_path.glob(".venv/**/site-packages/small_*.py")}

    assert {*installed(1).values()} == {"old"} and not (tmp_path / ".venv/compiled-for-it").exists()
    (wheels / "installer-1-py3-none-any.whl").rename(tmp_path / "aside")  # it did not change
    files = installed(2)
    assert [*files.values()] == ["new"]
    (tmp_path / "aside").rename(wheels / "installer-1-py3-none-any.whl")
    next(iter(files)).write_text("n")
    left.write_text("unfinished")
    assert installed(2) == files


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The address of a package index that has version 1 of `small`, and no more. pip knows no other."""
    (files := tmp_path / "index/small").mkdir(parents=True)
    add_wheel(files, "small", "1", {})
    for name in [name for name in os.environ if re.search(r"(?i)^pip_|_proxy$", name)]:
        monkeypatch.delenv(name)
    handler = partial(SimpleHTTPRequestHandler, directory=files.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}"
        for name, value in {"CONFIG_FILE": os.devnull, "RETRIES": "1", "NO_CACHE_DIR": "1"}.items():
            monkeypatch.setenv(f"PIP_{name}", value)
        monkeypatch.setenv("PIP_INDEX_URL", address)
        monkeypatch.setattr(install, "PYTHON", sys.executable)
        yield address
        server.shutdown()


def test_a_stick_gets_the_wheels_of_its_own_platform(index, tmp_path, capsys):
    pins = ["small==1 ; sys_platform == 'win32'", "absent==1 ; os_name != 'nt' or python_version > '3.11'"]
    stick.add_wheels(tmp_path / "wheels", pins, stick.PLATFORMS["windows"], "3.11")
    assert [path.name for path in tmp_path.glob("wheels/*")] == ["small-1-py3-none-any.whl"]
    assert "  small (" in capsys.readouterr().out


@pytest.fixture
def proxy(index):
    """A SOCKS5 server that leads to the index, whatever it is asked for. Its `asked` lists the hosts."""

    class Socks(StreamRequestHandler):
        def handle(self):
            def counted():
                return self.rfile.read(self.rfile.read(1)[0])

            assert self.rfile.read(1) == b"\5"
            self.wfile.write(b"\5\2" if (password := 2 in counted()) else b"\5\0")
            if password:
                right = (self.rfile.read(1), counted(), counted()) == (b"\1", b"me", b"p@ss")
                self.wfile.write(b"\1\0" if right else b"\1\1")
            if self.rfile.read(4) == b"\5\1\0\3":
                server.asked.append((counted(), int.from_bytes(self.rfile.read(2))))
                self.wfile.write(b"\5\0\0\1" + bytes(6))
                with socket.create_connection(("127.0.0.1", urlsplit(index).port)) as far:
                    socks._relay(self.connection, far)

    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.asked, server.address = [], f"127.0.0.1:{server.server_address[1]}"
        Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("variable", "start"), [("ALL_PROXY", "socks://"), ("PIP_PROXY", "socks5://me:p%40ss@")]
)
def test_a_download_goes_through_a_socks_proxy(proxy, tmp_path, monkeypatch, variable, start):
    monkeypatch.setenv(variable, start + proxy.address)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_INDEX_URL", f"http://localhost:{(port := deaf.getsockname()[1])}")
        install.download(["small==1"], tmp_path / "wheels")
    assert (tmp_path / "wheels/small-1-py3-none-any.whl").exists()
    assert set(proxy.asked) == {(b"localhost", port)}


def test_https_is_tunnelled_and_a_wrong_password_is_named(proxy, index, monkeypatch):
    def fetch(password):
        monkeypatch.setenv("HTTPS_PROXY", f"socks5h://me:{password}@{proxy.address}")
        with socks.http_proxies() as proxies:
            connection = HTTPConnection(urlsplit(proxies["https_proxy"]).netloc)
            connection.set_tunnel(urlsplit(index).netloc)
            connection.request("GET", "/small/")
            return connection.getresponse().read()

    assert b"small-1-py3" in fetch("p%40ss") and proxy.asked == [(b"127.0.0.1", urlsplit(index).port)]
    with pytest.raises(OSError, match="refused the name or the password"):
        fetch("wrong")


@pytest.mark.parametrize(
    ("pin", "variable", "scheme", "cause"),
    [
        ("small==1", "ALL_PROXY", "socks5", "The proxy did not let pip through"),
        ("small==1", "HTTP_PROXY", "http", "The proxy did not let pip through"),
        ("small==1", "PIP_INDEX_URL", "http", "The connection failed"),
        ("absent==1", "UNUSED", "", "The package index refused, or lacks"),
        ("small==2", "UNUSED", "", "no release for this Python"),
    ],
)
def test_a_failed_download_names_its_cause(index, tmp_path, monkeypatch, pin, variable, scheme, cause):
    with socket.socket() as deaf, pytest.raises(causes.InstallFailed) as failure:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}")
        install.download([pin], tmp_path / "wheels")
    assert cause in failure.value.explain()


@pytest.mark.skipif(sys.platform != "linux", reason="it stands on Linux's limit of 4,095 bytes")
def test_a_path_that_is_too_long_is_refused_before_any_download(tmp_path):
    while len(str(tmp_path)) < 3950:
        tmp_path /= "d" * 50
    done = run("start.py", cwd=clone_at(tmp_path))
    assert (done.returncode, done.stdout) == (1, "") and "Move the folder to a shorter one" in done.stderr


def test_the_longest_path_is_that_of_the_pinned_packages():
    pinned = {Requirement(pin).name for pin in install.pins(install.STUDENT)}
    files = [str(file) for found in distributions() if found.name.lower() in pinned for file in found.files]
    on_windows = [re.sub(r"^Lib/site-packages/(\.\./)+", "", f"Lib/site-packages/{file}") for file in files]
    assert max(len(path) for path in on_windows if not path.endswith(".pyc")) == environment.LONGEST_PATH


def test_a_stick_holds_the_course_and_none_of_the_instructors_own_files(tmp_path, monkeypatch):
    clone = clone_at(tmp_path / "clone")
    for file in ("hand-ins/sara.json", "class-report.csv", *(f"{name}/file.py" for name in stick._FOLDERS)):
        (clone / file).parent.mkdir(exist_ok=True)
        (clone / file).touch()
    monkeypatch.setattr(stick, "ROOT", clone)
    stick.make_stick(tmp_path / "stick", "windows", pythons=[])
    own, copied = ({path.name for path in folder.iterdir()} for folder in (clone, tmp_path / "stick"))
    assert (own - copied, copied - own) == ({"hand-ins", "class-report.csv"}, {"wheels"})


def test_requirements_pin_what_pyproject_asks_for_and_students_get_no_tools():
    project = tomllib.loads((COURSE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    _, editable, *student = (COURSE / "requirements.txt").read_text().splitlines()
    _, *tools = (COURSE / "requirements-dev.txt").read_text().splitlines()
    assert editable == "-e ." and not {*student} & {*tools}
    for lines, asked in (
        (student, project["dependencies"]),
        (tools, project["optional-dependencies"]["dev"]),
    ):
        pins = list(map(Requirement, lines))
        assert not any(pin.url for pin in pins)
        for wanted in map(Requirement, asked):
            versions = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == wanted.name]
            assert versions and all(version in wanted.specifier for version in versions), wanted


@pytest.mark.skipif(os.name == "nt", reason="only macOS hides the file")
def test_labkit_is_found_without_the_pth_file(tmp_path):
    (clone_at(tmp_path) / "labkit").mkdir()
    (tmp_path / "labkit/__init__.py").write_text("print('found')")
    run("-m", "venv", "--without-pip", ".venv", cwd=tmp_path)
    assert run("-c", "import start; start.link_labkit()", cwd=tmp_path).stderr == ""
    assert subprocess.check_output([tmp_path / ".venv/bin/python", "-Ic", "import labkit"]) == b"found\n"
