import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DISTRIBUTIONS = packages_distributions() | {"xgboost": ["xgboost"]}  # Its other builds bring the same module.
USERS_EXTRAS = sorted(PROJECT["optional-dependencies"].keys() - {"test", "bench"})
# What these offer for writing compiled code may change in any release.
UNSTABLE = ("llvmlite", "numba.extending", "snakemake.cli")


def declared(*extras):
    lines = [*PROJECT["dependencies"], *(line for extra in extras for line in PROJECT["optional-dependencies"][extra])]
    return {canonicalize_name(each.name): each for each in map(Requirement, lines)}


def imported(*folders):
    """The dotted name of everything that is imported from another package, with a file that does so."""
    found = {}
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                found |= {prefix + alias.name: path.relative_to(ROOT) for alias in node.names}
    ours = {"foldwise", "tests", "benchmarks", "scripts", *sys.stdlib_module_names}
    return {name: path for name, path in found.items() if name.partition(".")[0] not in ours}


def distributions(name):
    module = name.partition(".")[0]
    return set(map(canonicalize_name, DISTRIBUTIONS.get(module, [module])))


@pytest.mark.parametrize(("folders", "extras"), [(["src"], USERS_EXTRAS), (["tests", "scripts"], ["test"])])
def test_everything_that_is_imported_is_declared(folders, extras):
    known = declared(*extras).keys()
    assert {name: path for name, path in imported(*folders).items() if not distributions(name) & known} == {}


def test_every_dependency_has_a_lower_bound_for_ci_to_test():
    assert [name for name, each in declared(*USERS_EXTRAS).items() if ">=" not in str(each.specifier)] == []


def test_a_library_whose_internals_are_imported_has_an_upper_bound():
    bounded = {name for name, each in declared(*USERS_EXTRAS).items() if "<" in str(each.specifier)}
    internals = [name for name in imported("src") if re.search(r"\._[^_]", name) or name.startswith(UNSTABLE)]
    assert internals
    assert [name for name in internals if not distributions(name) & bounded] == []


def test_xgboost_is_required_by_its_usual_name():
    """`xgboost-cpu` writes the same files, so it would overwrite a user's `xgboost`, and delete it when removed."""
    assert [name for name in declared() if "xgboost" in name] == ["xgboost"]


def test_the_constraints_pin_every_dependency_within_its_bounds_and_name_no_host():
    text = (ROOT / "constraints.txt").read_text()
    pins = [Requirement(line) for line in text.splitlines() if line.strip()]
    wanted = declared("test")
    assert "://" not in text
    assert wanted.keys() - {canonicalize_name(pin.name) for pin in pins} == set()
    for pin in pins:
        if requirement := wanted.get(canonicalize_name(pin.name)):
            assert next(iter(pin.specifier)).version in requirement.specifier, pin
