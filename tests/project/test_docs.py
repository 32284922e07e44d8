"""The manual is true: its examples run, its links lead somewhere, and it lists every setting."""

import doctest
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click
import pytest

import cascade_rdf
from cascade_rdf.cli import COMMANDS, main
from tests.support import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def commands(group=main):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield command
        if isinstance(command, click.Group):
            yield from commands(command)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_the_commands_and_scripts_run(page, tmp_path):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    script = ["import subprocess as _shell"]
    for language, code in blocks(page, "sh", "python"):
        shell = f"_shell.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"
        script.append(code if language == "python" else shell)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr


# The query on provenance needs reviewed clips; tests/review/test_commands.py runs it.
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "sparql") and page.name != "submissions.md"],
    ids=lambda page: page.name,
)
def test_the_queries_have_answers(page, example_store):
    for _, query in blocks(page, "sparql"):
        assert example_store.query(query), query


@every_page
def test_console_blocks_use_commands_and_flags_that_exist(page):
    """They start servers or need the network, so most cannot simply be run."""
    typed = "".join(code for _, code in blocks(page, "console")).replace("\\\n", " ")
    for line in re.findall(r"^\$ (?:.*[ /])?cascade-rdf (.*)", typed, re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
            assert command, line
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= flags, line


@every_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page_and_command():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert [name for name in COMMANDS if f"`{name}`" not in readme] == []


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^\$ (.*pytest.*)$", PAGES[0].read_text(), re.MULTILINE)
    assert command in (REPOSITORY / ".ci" / "run").read_text().splitlines()


def test_every_setting_is_documented_and_no_other():
    declared = {
        (max(parameter.opts, key=len), parameter.envvar)
        for command in commands()
        for parameter in command.params
        if parameter.envvar
    }
    text = (REPOSITORY / "docs" / "settings.md").read_text()
    assert set(re.findall(r"^\| `(--[\w-]+)` \| `(\w+)`", text, re.MULTILINE)) == declared


def test_the_examples_in_docstrings_run():
    package = str(Path(cascade_rdf.__file__).parent)
    modules = [
        *pkgutil.walk_packages([package], "cascade_rdf."),
        *pkgutil.walk_packages([str(REPOSITORY / "service")], "cascade_rdf.service."),
    ]
    names = [module.name for module in modules if not module.name.endswith("__main__")]
    results = [doctest.testmod(import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
