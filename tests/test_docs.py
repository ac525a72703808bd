"""The examples, and every block of the manual that is marked `sh` or `python`, must run."""

import doctest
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


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("analogies", "man is to woman as king is to queen"),
        ("topics_forming", r"sweep 2000(.|\n)*\n.*(government.*election|election.*government)"),
        ("token_weights", r"penalties .* 1\.3000\n"),
    ],
)
def test_examples(script, expected, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [script])
    runpy.run_path(str(ROOT / "examples" / f"{script}.py"))
    assert re.search(expected, capsys.readouterr().out)
