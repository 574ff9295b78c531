"""The examples in the README and the docs run, their links lead somewhere, and they quote truly."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import logitproof
from logitproof.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

QUOTED = re.compile(r"# (\S+\.py)\n")  # A block that opens with a file's path quotes that file.
DATA_FILE = re.compile(r"\.(csv|h5|txt|json|py|ipynb)$|/$")
TESTED_ELSEWHERE = {"verify", "study"}  # Too slow to run once for each mention.


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def inputs(words):
    """The files that a command line reads."""
    written = {"--save", "--plot", "--out", "--csv", ">"}
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if DATA_FILE.search(word) and before not in written]


@every_page
def test_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"^\$ logitproof (.*)", "".join(blocks(page, "console")), re.M):
        words = shlex.split(line, comments=True)
        if words[0] not in TESTED_ELSEWHERE and all(Path(name).exists() for name in inputs(words)):
            status, _, err = cli(*shlex.split(re.split(r" [>|] ", line)[0], comments=True))
            assert status != 2, err
    scope = {"__name__": "docs"}
    for block in blocks(page, "python"):
        if not QUOTED.match(block):
            exec(compile(block, page.name, "exec"), scope)
    for name, test in scope.items():
        if name.startswith("test_"):
            test()


@every_page
def test_quoted_code_is_in_its_file(page):
    for block in blocks(page, "python"):
        _, *parts = QUOTED.split(block) if QUOTED.match(block) else [""]
        for path, quote in zip(parts[::2], parts[1::2], strict=True):
            source = {line.strip() for line in (ROOT / path).read_text("utf-8").splitlines()}
            assert {line.strip() for line in quote.splitlines()} <= source


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_reference_names_every_function_and_option(cli):
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    options = [re.findall(r"^  (--[\w-]+)", cli(name, "--help")[1], re.M) for name in COMMANDS]
    names = [*logitproof.__all__, *logitproof.manual.__all__, *logitproof.testing.__all__]
    missing = [name for group in [names, *options] for name in group if name not in reference]
    assert not missing
