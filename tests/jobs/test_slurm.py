"""SLURM's commands are played by scripts here. tests/commands/test_cluster.py runs the real ones."""

import os
import subprocess

import pytest

from foldwise.jobs.calls import Job
from foldwise.jobs.slurm import partition_limits, remember_jobs


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def play(**scripts):
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)

    return play


def test_a_retry_asks_for_no_more_than_its_partition_allows(play):
    play(sinfo="echo 'short* 1:00:00 4000\nshort* 1:00:00 5000\nlong 2-00:30:00 64000\nany infinite 1'")
    assert partition_limits([]) == (60, 5000)
    assert partition_limits(["long"]) == (2910, 64000)
    assert partition_limits(["any"]) == (None, None)
    job = Job(inputs={}, calls=(), megabytes=1500, minutes=11, most_minutes=60, most_megabytes=5000)
    assert [job.request(attempt) for attempt in (1, 2, 3)] == [(1500, 11), (3000, 33), (5000, 60)]


def test_without_accounting_a_job_that_the_queue_forgot_shows_as_ended(play, tmp_path):
    play(sacct="exit 1", sbatch='echo "$1"', squeue="echo '8|RUNNING'")
    remember_jobs(tmp_path / "stand ins")
    assert [subprocess.check_output(["sbatch", number], text=True) for number in "78"] == ["7\n", "8\n"]
    lines = subprocess.check_output(["sacct", "--format=JobIdRaw,State", "--name", "run"], text=True).split()
    assert dict(line.split("|") for line in lines) == {"7": "UNKNOWN", "8": "RUNNING"}


def test_with_accounting_the_commands_are_left_alone(play, tmp_path):
    play(sacct="exit 0")
    before = os.environ["PATH"]
    remember_jobs(tmp_path / "stand ins")
    assert os.environ["PATH"] == before
