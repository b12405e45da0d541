import os
import re
from pathlib import Path

import pytest
from warm import Fork, import_each_first

from dialect_audit.paths import PACKAGE


@pytest.mark.parametrize("folder", ["readers", "store", "runtime", "cluster"])
def test_the_lowest_layer_imports_neither_the_pipeline_nor_a_study(folder):
    above = "pipeline|proof|workspace|parts|identity|reasoning|assistant|summary|cli"
    importing = re.compile(rf"from dialect_audit(?:\.| import (?:\w+, )*)(?:{above})\b")
    files = list((PACKAGE / folder).rglob("*.py"))
    assert files and [path.name for path in files if importing.search(path.read_text())] == []


@pytest.mark.slow
def test_no_circle_of_imports_stops_what_a_command_imports_first(tmp_path):
    commands = "".join(path.read_text() for path in (PACKAGE / "cli").glob("*.py"))
    names = sorted(set(re.findall(r"    from (dialect_audit\.\S+) import", commands)))
    log = tmp_path / "log"
    fork = Fork(import_each_first, *names, cwd=tmp_path, env=os.environ, streams=[log, log])
    assert fork.wait() == 0 and len(names) > 10, log.read_text()


def test_each_folder_of_tests_is_a_package_of_the_source():
    folders = {path.parent.name for path in Path(__file__).parent.glob("*/test_*.py")}
    assert folders <= {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
