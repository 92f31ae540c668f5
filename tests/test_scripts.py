"""The scripts that write bundled data, given a mistake or a folder that was used before."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from runtimes import running


@pytest.mark.parametrize(
    ("script", "arguments", "complaint"),
    [
        ("record_examples", ["maths"], "no file of examples for: maths"),
        ("refresh_runtimes", ["work", "lite"], "no such runtime: lite"),
        ("refresh_usage", ["absent.pb"], "no graph could be read"),
    ],
)
def test_a_mistake_is_named(tf, monkeypatch, tmp_path, capsys, script, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [script, *arguments])
    with pytest.raises(SystemExit):
        import_module(script).main()
    assert complaint in capsys.readouterr().err


def test_results_are_kept_only_for_the_same_jobs_and_converter(monkeypatch, tmp_path):
    runs, jobs = [], tmp_path / "jobs.jsonl"

    def echo(command, **_):
        runs.append(command)
        Path(command[-1]).write_text(jobs.read_text())
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", echo)
    for job, version, count in [("a", "1", 1), ("a", "1", 1), ("b", "1", 2), ("b", "2", 3)]:
        monkeypatch.setattr(running, "_installed_tensorflow", version.strip)
        jobs.write_text(json.dumps(job) + "\n")
        assert running.results_of("xla", "models", jobs) == [(job, job)]
        assert len(runs) == count
