import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the weft command, in the folder where the test runs too."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(Path(__file__).parents[2] / "examples")

    def run(line):
        done = subprocess.run(f"'{os.environ['WEFT_COMMAND']}' {line}", shell=True, capture_output=True, text=True)
        assert done.returncode in (0, 1) and (done.stdout or "-o " in line), done.stderr
        return json.loads(done.stdout) if "--json" in line else done.stdout

    return run
