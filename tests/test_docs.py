"""The examples, and every block of the manual that is marked `sh` or `python`, must run."""

import doctest
import json
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

from newscnn.classifier.recipes import RECIPES, SETTINGS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.name)
def test_commands(page, run):
    Path("examples").symlink_to(ROOT / "examples")
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "newscnn"
        run(*arguments)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "python")), {}, page.name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_recipe_and_setting_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [name for name in [*RECIPES, *SETTINGS] if f"`{name}`" not in manual] == []


def test_the_token_weights_example(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["token_weights.py"])
    runpy.run_path(str(ROOT / "examples" / "token_weights.py"))
    assert re.search(r"penalties .* 1\.3000\n", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("word2vec", ["king is to queen", r"steps \[ ?0.0125", r"10\d\d times", r"0\.5 0\.[23]\]"]),
        (
            "lda",
            [r"sweep 2000(.|\n)*election", "drew topic", r"\[0.8 0.2\]", "sampling wins: True"],
        ),
    ],
)
def test_notebooks(name, expected, python, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    cells = json.loads(Path(f"{name}.ipynb").read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    printed = python("-c", code, MPLBACKEND="Agg").stdout
    assert [pattern for pattern in expected if not re.search(pattern, printed)] == []
