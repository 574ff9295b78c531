"""Every script in examples/ runs, and the gradient checks among them find what they plant."""

import runpy
from pathlib import Path

import pytest

SCRIPTS = sorted((Path(__file__).parents[2] / "examples").glob("[!_]*.py"))
EXPECTED = {
    "logistic_regression": ["PASS", "50 times the true slope", "in w only"],
    "two_layer_network": ["PASS", "1 of 20,201 entries is wrong", "W1[42, 7]"],
    "focal_loss": ["PASS", "not convex", "FAIL", "the curvature is wrong"],
    "scipy_objective": ["PASS", "optimum"],
}


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_example(script, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(script), run_name="__main__")
    tests = [value for name, value in names.items() if name.startswith("test_")]
    for test in tests:
        test()
    output = capsys.readouterr().out
    assert output or tests
    for words in EXPECTED.get(script.stem, []):
        assert words in output
