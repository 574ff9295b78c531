"""`logitproof check`, with its child processes."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

RIGHT = """import numpy as np
def gradient(w, X, y):
    {}
    return X.T @ (1 / (1 + np.exp(-X @ w)) - y)
"""
UNRULY = {
    "asks.py": ("input()", "waits for input"),
    "dies.py": ("import os; os._exit(3)", "exit status 3"),
    "floods.py": ("import os; os.write(1, b'x' * 10**6); open('litter', 'w')", "Checked gradient"),
    "signals.py": ("import os; os.abort()", "process ended early"),
}
if sys.platform == "linux":
    UNRULY["hogs.py"] = ("kept = np.ones(2**26)", "out of memory")


def test_an_unruly_file_costs_one_row(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (line, _) in UNRULY.items():
        (tmp_path / name).write_text(RIGHT.format(line))
    (tmp_path / "torn.ipynb").write_text('{"cells": [')
    status, out, err = cli("check", ".", "--json", "--memory", 256)
    reports = {report["file"]: report for report in json.loads(out)}
    assert (status, err) == (1, "")
    for name, (_, words) in UNRULY.items():
        assert words in reports[name]["message"]
        assert reports[name]["verdict"] == ("correct" if name == "floods.py" else "unclear")
    assert "not a notebook" in reports["torn.ipynb"]["message"]
    assert not (tmp_path / "litter").exists()


def test_a_hang_is_stopped(cli, tmp_path):
    (tmp_path / "hangs.py").write_text(RIGHT.format("import time; time.sleep(60)"))
    status, out, _ = cli("check", tmp_path / "hangs.py", "--timeout", 0.5)
    assert status == 1
    assert "stopped after 0.5 s" in out
    assert "loop" not in out


def test_one_right_file_exits_with_0(cli, tmp_path):
    (tmp_path / "right.py").write_text(RIGHT.format(""))
    status, out, _ = cli("check", tmp_path / "right.py")
    assert status == 0
    assert "right.py: correct\nChecked gradient: gradient of (w, X, y); samples as rows" in out


def test_a_folder_gives_a_table_and_a_gradebook(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".ipynb_checkpoints").mkdir()
    (tmp_path / ".ipynb_checkpoints" / "old.py").write_text("")
    (tmp_path / "=zoë.py").write_text(RIGHT.format(""))
    (tmp_path / "mean.py").write_text(RIGHT.format("").replace("- y)", "- y) / len(y)"))
    status, out, _ = cli("check", ".", "--expect", "mean,descent", "--csv", "marks.csv")
    assert status == 1
    assert out.splitlines()[1].split() == ["=zoë.py", "wrong", "scale", "gradient,", "line", "2"]
    assert "2 files: 1 correct, 1 wrong." in out
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["file"], row["verdict"], row["fault"]) for row in csv.DictReader(file)]
    assert rows == [("'=zoë.py", "wrong", "scale"), ("mean.py", "correct", "")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.py"], "no such file"),
        (["empty"], "holds no .py or .ipynb"),
        (["notes.txt"], "is not a .py file"),
        (["code.py", "--expect", "avg"], "not a convention"),
        (["code.py", "--timeout", "0"], "positive number of seconds"),
        (["code.py", "--csv", "code.py"], "cannot write the gradebook"),
    ],
)
def test_bad_usage(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    for name in ("code.py", "notes.txt"):
        (tmp_path / name).write_text("kept")
    status, _, err = cli("check", *arguments)
    assert (status, (tmp_path / "code.py").read_text()) == (2, "kept")
    assert message in err


def test_the_help_warns(cli):
    assert "executed, with your permissions, and this is no sandbox" in " ".join(
        cli("check", "-h")[1].split()
    )


def test_writes_stay_in_the_scratch_folder(cli, tmp_path, monkeypatch):
    home = tmp_path / "home"
    (home / "old").mkdir(parents=True)
    for name in ("weights.txt", "old/notes.txt"):
        (home / name).write_text("kept")
    monkeypatch.setenv("HOME", str(home))
    lines = [
        "import os, pathlib, shutil",
        "file = os.path.expanduser('~/weights.txt')",
        "open(file, 'w').write('lost')",
        "np.savetxt(file, w)",
        "np.save(file, w)",
        "pathlib.Path(file).write_text('lost')",
        "os.makedirs(os.path.expanduser('~/new/folder'))",
        "assert os.path.isdir(os.path.expanduser('~/new/folder'))",
        "shutil.copy(file, file + '.bak')",
        "os.rename(file, file + '.old')",
        "assert open(file + '.old').read() == 'lost'",
        "pathlib.Path(file).unlink()",
        "shutil.rmtree(os.path.expanduser('~/old'))",
    ]
    (tmp_path / "saves.py").write_text(RIGHT.format("; ".join(lines)))
    status, out, _ = cli("check", tmp_path / "saves.py")
    assert status == 0, out
    left = {path.name: path.is_file() and path.read_text() for path in home.rglob("*")}
    assert left == {"weights.txt": "kept", "old": False, "notes.txt": "kept"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_killing_the_command_ends_its_child(tmp_path):
    (tmp_path / "hangs.py").write_text(RIGHT.format("import time; time.sleep(600)"))
    command = [sys.executable, "-m", "logitproof", "check", "--timeout", "600", "hangs.py"]

    def wait_for(found):
        for _ in range(600):
            if result := found():
                return result
            time.sleep(0.1)
        pytest.fail("it did not happen within a minute")

    def child_of(pid):
        return "".join(p.read_text() for p in Path(f"/proc/{pid}/task").glob("*/children")).strip()

    def is_over(pid):
        stat = Path(f"/proc/{pid}/stat")
        return not stat.exists() or ") Z" in stat.read_text()

    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as parent:
        server = wait_for(lambda: child_of(parent.pid))
        child = wait_for(lambda: child_of(server))
        parent.kill()
    wait_for(lambda: is_over(child) and is_over(server))
    assert not list(tmp_path.glob("logitproof-*"))


@pytest.mark.parametrize("options", [[], ["--gradient", "gradient"]])
def test_one_row_for_each_student(cli, tmp_path, monkeypatch, options):
    files = {
        "ada/model.py": RIGHT.format(""),
        "ada/plots.py": "def draw(costs): print(costs)",
        "bo/src/main.py": "import model",
        "bo/src/model.py": RIGHT.format("").replace("exp(-X", "exp(X"),
        "cy/notes.py": "",
        "dee/essay.txt": "",
        "eve.py": RIGHT.format(""),
    }
    for name, code in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(code)
    monkeypatch.chdir(tmp_path)
    reports = json.loads(cli("check", ".", "--per-folder", "--json", *options)[1])
    assert [(report["file"], report["verdict"], report["place"]) for report in reports] == [
        ("ada", "correct", None),
        ("bo", "wrong", f"{Path('src/model.py')}, line 2"),
        ("cy", "unclear", None),
        ("dee", "unclear", None),
        ("eve.py", "correct", None),
    ]


def test_a_file_leaves_nothing_for_the_next(cli, tmp_path):
    line = "import jax, os; assert vars(np).setdefault('owner', os.getpid()) == os.getpid()"
    for number in range(10):  # Enough for their libraries to be imported once for all.
        (tmp_path / f"{number}.py").write_text(RIGHT.format(line))
    status, out, _ = cli("check", tmp_path)
    assert (status, out.splitlines()[-1]) == (0, "10 files: 10 correct.")
