"""`logitproof check`, with its child processes."""

import csv
import json
import sys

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
    UNRULY["hogs.py"] = ("np.ones(3 * 2**27)", "out of memory")


def test_an_unruly_file_costs_one_row(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (line, _) in UNRULY.items():
        (tmp_path / name).write_text(RIGHT.format(line))
    (tmp_path / "torn.ipynb").write_text('{"cells": [')
    status, out, err = cli("check", ".", "--json")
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
