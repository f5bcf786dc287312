"""Checks that what the manual's shell commands and CMake lines name exists. It runs none."""

import re
import shlex

import pytest

from pages import PAGES, ROOT, blocks_in, prose_of

# A synopsis has these in place of words: NAME, [FILE], [OPTION...].
PLACEHOLDER = re.compile(r"[A-Z]+(\.\.\.)?")
SHARED_OPTIONS = "examples/common/program.hpp"
VARIABLE_READERS = ("run", "tools/*.sh", "cmake/*", "pyproject.toml", "src/core/*", "tests/*/*pp")


def text_of(*patterns):
    assert any(ROOT.glob(patterns[0])), f"there is no {patterns[0]}"
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    return "".join(path.read_text(encoding="utf-8") for path in paths)


def check_arguments(words, source):
    """Each long option must be in the program's source, and each path into the tree must exist."""
    for word in words:
        if word.startswith("--"):
            option = word.partition("=")[0]
            assert re.search(rf"{option}(?![\w-])", source), f"there is no option {option}"
        elif "/" in word:
            assert (ROOT / word).exists()


def check_run(command=None, *words):
    if command is None:
        return
    assert f"#   ./run {command} " in text_of("run")
    if command == "demo":
        check_arguments(words, text_of("examples/demo/*.cpp", SHARED_OPTIONS))
    elif command == "example":
        check_arguments(
            words, text_of(f"examples/{words[0]}/*.cpp", SHARED_OPTIONS) if words else ""
        )
    elif command == "install":
        check_cmake(*words)
    elif command == "bench":
        own = [word for word in words if not word.startswith("--benchmark_")]
        check_arguments(own, text_of("bench/*.cpp"))
    else:
        check_arguments(words, text_of("run", "tools/*.sh"))


def check_python(first, *words):
    if first == "-m":
        check_arguments(words[1:], text_of(f"bench/{words[0]}/*.py"))
    else:
        check_arguments(
            words, text_of(first) if first.endswith(".py") else text_of(f"{first}/*.py")
        )


def check_pip(command, target):
    assert command == "install"
    checkout = re.fullmatch(r"\.(?:\[(\w+)\])?", target)
    assert checkout
    if checkout[1]:
        assert f"\n{checkout[1]} = [" in text_of("pyproject.toml")


def check_cmake(*words):
    if "--preset" in words:
        assert f'"name": "{words[words.index("--preset") + 1]}"' in text_of("CMakePresets.json")
    for word in words:
        if word.startswith("-D") and not word.startswith("-DCMAKE_"):
            name = word[2:].partition("=")[0]
            source = text_of("CMakeLists.txt", "tests/CMakeLists.txt")
            assert re.search(rf"(option|set)\({name} ", source), f"there is no option {name}"


CHECKS = {
    "./run": check_run,
    "python": check_python,
    "pip": check_pip,
    "cmake": check_cmake,
    "tools/build_wheel": lambda: text_of("tools/build_wheel"),
}


def check_line(line):
    for command in line.split("&&"):
        words = [
            word for word in shlex.split(command, comments=True) if not PLACEHOLDER.fullmatch(word)
        ]
        while words and (variable := re.match(r"(\w+)=", words[0])):
            assert variable[1] in text_of(*VARIABLE_READERS), f"nothing reads {variable[1]}"
            del words[0]
        if words:
            assert words[0] in CHECKS, f"add a check for {words[0]} to CHECKS"
            CHECKS[words[0]](*words[1:])


@pytest.mark.parametrize("block", blocks_in("sh"), ids=str)
def test_shell_block(block):
    for line in block.code.replace("\\\n", " ").splitlines():
        check_line(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_in_the_text(page):
    for command in re.findall(r"`((?:\./run|python) [^`]+)`", prose_of(page)):
        check_line(re.sub(r"[][]", "", command))


@pytest.mark.parametrize("block", blocks_in("cmake"), ids=str)
def test_cmake_block_is_from_the_example(block):
    example = text_of("examples/find_package/*.txt", "examples/harness/*.txt").splitlines()
    for line in block.code.splitlines():
        assert line.partition("#")[0].rstrip() in example
