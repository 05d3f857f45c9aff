import os
import pickle
import random
import resource
import signal
import subprocess
import sys
from multiprocessing import Pipe
from pathlib import Path

import pytest


def probe(**params):
    return {"type": "probe.Probe", "params": params}


def test_a_broken_model_fails_its_own_cell_and_the_next_run_tries_it_again(folder):
    folder.formats, folder.cores = ["svg"], 2
    reasons = {
        "raise": "RuntimeError: the probe broke",
        "segfault": "SIGSEGV",
        "memory": "out of memory",
        "killed": "out of memory",
        "hang": "timeout of 2 seconds",
    }
    folder.write(learners={"lda": None} | {fault: probe(fault=fault) for fault in reasons}, timeout=2)
    (folder / "broken").touch()
    assert "segfault" in folder.run(status=1)
    failed = folder.table("problems").query("kind == 'failed'").set_index("model").message
    assert set(failed.index) == set(reasons)
    assert all(reason in failed[model] for model, reason in reasons.items())
    assert set(folder.table("estimates").model) == {"lda", "prior"}
    assert "the probe broke" in (folder / "reports/study/index.html").read_text()
    log = max(folder.path.glob("results/**/logs/fit/data.cv.raise.*"), key=os.path.getsize)
    assert "probe.py" in log.read_text()
    assert log.read_text() in (folder / "results/foldwise/workers.log").read_text()

    (folder / "broken").unlink()
    assert folder.fitted_by() == len(reasons)
    assert set(folder.table("estimates").model) == {"lda", "prior", *reasons}
    assert folder.table("problems").query("kind == 'failed'").empty


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_a_signal_stops_a_hung_fit_and_leaves_no_process(folder, number):
    folder.write(learners={"slow": probe(fault="hang")})
    (folder / "broken").touch()
    process = folder.start("run", "study.yaml", "--cores", "1")
    folder.wait_for((folder / "hanging").exists)
    process.send_signal(number)
    assert "Traceback" not in "".join(process.communicate(timeout=20))
    assert process.returncode != 0
    folder.wait_for(lambda: not folder.processes(), seconds=10)
    assert not (folder / "reports").exists()


def test_a_worker_whose_run_died_while_it_started_does_no_work(tmp_path):
    (ours, theirs), (watched, lifeline) = Pipe(), Pipe(duplex=False)
    ours.send(((tmp_path / "worked").mkdir, None, True))
    ours.close()
    lifeline.close()
    descriptors = [theirs.fileno(), watched.fileno()]
    command = [sys.executable, "-m", "foldwise.workers.serve", *map(str, descriptors)]
    assert subprocess.run(command, pass_fds=descriptors, process_group=0, timeout=60).returncode == -signal.SIGKILL
    assert not (tmp_path / "worked").exists()


def test_a_study_killed_at_ten_random_moments_gives_the_report_of_one_never_stopped(folder, other_folder):
    study = {"learners": {"tree": None, "slow": probe(seconds=0.02)}, "resampling": {"kfold": {"repeats": 2}}}
    for each in (folder, other_folder):
        each.formats, each.cores = ["svg"], 2
        each.write(**study)
    other_folder.command("run", "study.yaml", "--cores", "1")

    # A moment is a number of files written, which spreads the kills over the stages on any machine.
    # Unlike `rglob`, `os.walk` passes over a folder that the run removes meanwhile.
    def written(where):
        walked = (step for part in ("results", "reports") for step in os.walk(where / part))
        return sum(len(files) for parent, _, files in walked if "logs" not in Path(parent).parts)

    blocks, total = len(other_folder.blocks()), written(other_folder)
    rng = random.Random(1)
    for moment in sorted(rng.sample(range(1, blocks), 7) + rng.sample(range(blocks, total - 5), 3)):
        process = folder.start("run", "study.yaml", "--cores", "2")
        folder.wait_for(lambda: written(folder) >= moment or process.poll() is not None)  # noqa: B023
        process.kill()
        process.communicate()
    folder.run()
    assert folder.report() == other_folder.report()
    folder.wait_for(lambda: not folder.processes(), seconds=10)


def test_after_a_full_disk_or_damaged_artifacts_the_same_command_finishes(folder):
    folder.formats, folder.cores = ["svg"], 2
    folder.write(resampling={"kfold": {"repeats": 10}})
    limit = 8_000
    folder.env["PYTHONDONTWRITEBYTECODE"] = "1"  # or Python leaves cut-off bytecode in the checkout
    said = folder.run(status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "cannot write" in said
    folder.run()
    report = folder.report()

    artifacts = [
        path for path in (folder / "results/foldwise").glob("*/**/*") if path.is_file() and path.stat().st_size
    ]
    for path in artifacts:
        with pytest.raises(Exception):  # noqa: B017
            pickle.loads(path.read_bytes())
    flipped = next(path for path in artifacts if path.name in folder.blocks())
    for path in artifacts:
        content = path.read_bytes()
        half = len(content) // 2
        path.write_bytes(
            content[:half] + (bytes([content[half] ^ 1]) + content[half + 1 :] if path == flipped else b"")
        )
    assert folder.fitted_by() == 2
    assert folder.report() == report


def test_two_runs_in_one_folder_both_finish_and_fit_each_split_once(folder):
    folder.write("one", learners={"slow": probe(seconds=0.2)})
    folder.write("two", learners={"slow": probe(seconds=0.2)})
    processes = [folder.start("run", study, "--cores", "1") for study in ("one.yaml", "two.yaml")]
    said = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0, 0], said
    assert len((folder / "fits.log").read_text().splitlines()) == 3
    assert folder.table("estimates", "one").equals(folder.table("estimates", "two"))


def test_one_long_cell_uses_all_the_cores_and_no_more(folder):
    folder.cores = 2
    folder.write(learners={"slow": probe(seconds=0.4, company=True)}, resampling=["kfold"])
    folder.run()
    spans = [tuple(map(float, line.split()[1:])) for line in (folder / "fits.log").read_text().splitlines()]
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) == 2
