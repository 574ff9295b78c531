"""Files as people save them."""

import json

import pytest

from logitproof.sourcecheck._program import check_code
from logitproof.sourcecheck.run.source import read_cells

GRADIENT = """import numpy as np
def gradient(w, X, y):
    return X.T @ (1 / (1 + np.exp(-X @ w)) - y) / len(y)
"""
HELPED = "def gradient(w, X, y):\n    return X.T @ (sigmoid(X @ w) - y) / len(y)\n"


@pytest.fixture
def check(tmp_path):
    def run(content, name="code.py", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return check_code(read_cells(tmp_path / name), tmp_path, **options)

    return run


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [("# 梯度", "gbk"), ("# dérivée", "cp1252"), ("# λ", "utf-8-sig"), ("# λ", "utf-16")],
)
def test_encodings_and_line_endings(check, comment, encoding):
    assert check(f"{comment}\n{GRADIENT}".replace("\n", "\r\n").encode(encoding))


def test_the_script_is_not_run(check, tmp_path):
    marker = tmp_path / "marker"
    script = f"""
name = input()
log = open({str(marker)!r}, "w")
with open({str(marker)!r}, "w") as file:
    file.write("x")
big = np.ones((10**6, 10**6))
while True:
    pass
exit(1)
"""
    assert check(script + GRADIENT)
    assert not marker.exists()


def test_a_notebook_skips_magics_and_takes_the_last_definition(check):
    sources = [
        "%%bash\nls -l",
        GRADIENT.replace("- y", "+ y"),
        "pip install numpy\nfiles = !ls\nnp.dot?",
        "this is not (python",
        "%%time\n" + GRADIENT.replace("1 / (1 + np.exp(-X @ w))", "X @ w") + "sigmoid = np.tanh",
    ]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    report = check(json.dumps({"cells": cells}), "code.ipynb", gradient="gradient")
    assert (report.fault, report.place) == ("missing-sigmoid", "cell 5, line 3")


def test_a_definition_that_does_not_parse_is_named(check):
    report = check(GRADIENT + "def cost(w, X, y)\n    return 0\n")
    assert report.verdict == "unclear"
    assert report.message.startswith("cost: line 4 is not valid Python")


def test_a_file_that_python_refuses_does_not_pass(check):
    report = check(GRADIENT + "print(gradient\n")
    assert report.verdict == "unclear"
    assert "line 4 is not valid Python" in report.message


def test_private_names_are_reported_as_they_are_written(check):
    code = "import numpy as np\nclass Model:\n    def __cost(self, X, y):\n"
    report = check(
        code + "        return np.mean(np.logaddexp(0, X @ self.__w) + y * (X @ self.__w))"
    )
    assert report.function == "Model.__cost"
    assert "self.__w = " in report.message


def test_a_neighbouring_module_is_loaded_without_its_script(check, tmp_path):
    helper = "from numpy import exp\ndef sigmoid(z):\n    return 1 / (1 + exp(z))\nexit()\n"
    (tmp_path / "my_helpers.py").write_text(helper)
    assert check("from my_helpers import sigmoid\n" + HELPED).fault == "sigmoid-formula"


def test_a_file_that_shares_the_notebooks_names_is_not_accused(check, tmp_path):
    (tmp_path / "my_helpers.py").write_text("def sigmoid(z):\n    return 1 / (1 + np.exp(-z))\n")
    assert check("%run my_helpers.py\n" + HELPED).fault == "crash"
    assert check("%run -i my_helpers.py\n" + HELPED).verdict == "unclear"


def test_an_absent_module_is_no_accusation(check):
    assert check("from my_helpers import *\n" + HELPED).verdict == "unclear"
    report = check("from my_helpers import sigmoid\n" + HELPED)
    assert report.verdict == "unclear"
    assert "it needs my_helpers" in report.message


def test_naming_a_function_settles_an_ambiguous_file(check):
    twin = GRADIENT.replace("def gradient", "def gradient_2").replace("len(y)", "(len(y) - 1)")
    code = f"{GRADIENT}{twin}print(gradient(w, X, y))"
    assert "--gradient" in check(code).message
    assert check(code, gradient="gradient").verdict == "correct"
    assert check(code, gradient="gradient_2").fault == "scale"
    assert "the file has gradient, gradient_2" in check(code, gradient="slope").message


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("while True:\n        w = -w", "does not finish"),
        ("exit()", "exits the program"),
        ("import absent_library; absent_library.go()", "absent_library"),
        ("w = X.T @ y", "no gradient was found"),
    ],
)
def test_a_function_that_gives_nothing_is_unclear(check, body, reason):
    report = check(f"def gradient(w, X, y):\n    {body}\n")
    assert report.verdict == "unclear"
    assert reason in report.message


def notebook(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": source} for source in sources]})


@pytest.mark.parametrize("cell", ["%%cython\ndef fit(X, y): pass", "for i in range(9):\nw -= 1"])
def test_a_cell_that_cannot_be_read_rules_out_correct(check, cell):
    report = check(notebook(GRADIENT, cell), "code.ipynb")
    assert report.verdict == "unclear"
    assert "cell 2" in report.message


def test_a_fault_in_another_file_names_that_file(check, tmp_path):
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / "base.py").write_text(
        "import numpy as np\n\ndef sigmoid(z):\n    return 1 / (1 + np.exp(z))\n"
    )
    report = check("from links.base import sigmoid\n" + HELPED)
    assert (report.fault, report.place) == ("sigmoid-formula", "base.py, line 3")


def test_old_code_gets_both_reports(check):
    old = GRADIENT.replace("len(y)", "np.float(len(y))")
    report = check(old)
    assert (report.fault, report.place) == ("crash", "line 3")
    assert "It has `np.float`" in report.message
    assert "write `float`" in report.message
    report = check(old.replace("exp(-X", "exp(X"))
    assert report.fault == "sigmoid-formula"
    assert "write `float`" in report.message
