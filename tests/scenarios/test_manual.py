"""The manual pages and completions say what --help says."""
import re
import subprocess

import pytest

from support.cli import assay, environment, report
from support.paths import BUILD, ROOT

MAN = ROOT / "docs" / "man"
COMPLETION = ROOT / "docs" / "completion"
COMMANDS = ["inspect", "show", "diff", "verify", "card", "render", "rules"]
LINES = [*(["assay", command] for command in COMMANDS), ["assay-trial"]]


def documented(line):
    text = assay(*line[1:], "--help", program=line[0], status=0).out
    return set(re.findall(r"^  (?:-\w, )?(--[a-z0-9-]+)", text, re.M))


def shell(*command):
    env = environment(PATH=f"{BUILD}:{environment()['PATH']}")
    done = subprocess.run(command, env=env, capture_output=True, text=True, cwd=COMPLETION)
    assert not done.stderr
    return done.stdout


def bash_offers(*words):
    script = """source ./assay.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _assay "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    return shell("bash", "-c", script, "bash", *words).split()


def test_commands_are_all_here():
    listed = assay("--help").out.partition("Commands")[2].partition("Options")[0]
    assert re.findall(r"^  (\w+)", listed, re.M) == COMMANDS
    assert bash_offers("assay", "")[:len(COMMANDS)] == COMMANDS


@pytest.mark.parametrize("program", ["assay", "assay-trial"])
def test_manual_has_an_entry_for_each_option(program):
    page = (MAN / f"{program}.1").read_text()
    entries = re.findall(r"^\.It Fl (?:\w , )?(-[a-z0-9-]+)", page, re.M)
    assert {f"-{name}" for name in entries} == documented([program])


@pytest.mark.parametrize("line", LINES, ids=" ".join)
def test_bash_offers_each_option(line):
    assert set(bash_offers(*line, "--")) == documented(line)


@pytest.mark.parametrize("line", LINES, ids=" ".join)
def test_zsh_offers_each_option(line):
    script = """_arguments() { print -l -- ${@%%\\[*} }
                words=($@ --); CURRENT=$#words; source ./assay.zsh"""
    offered = re.findall(r"--[a-z][a-z0-9-]*", shell("zsh", "-fc", script, "zsh", *line))
    assert set(offered) == documented(line)


def test_bash_offers_values():
    assert bash_offers("assay", "x", "--format", "=", "ma") == ["markdown"]
    assert bash_offers("assay", "--limit", "nes") == ["nesting="]
    assert bash_offers("assay", "diff", "assay.b") == ["assay.bash"]
    assert bash_offers("assay", "rules", "") == [rule["id"] for rule in report("rules").json]


def test_sources_are_clean():
    assert shell("mandoc", "-Tlint", "-Wwarning", *MAN.iterdir()) == ""
    assert shell("shellcheck", "assay.bash") == ""
