import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# Cancel the job in which the probe hangs. The study is ruined first, since queued jobs must not read it.
SCRIPT = """
"$0" run study.yaml --profile slurm -- --latency-wait 3 & run=$!
until [ -e hanging ]; do kill -0 $run || exit 99; sleep 0.1; done
rm broken
echo 'learners: [' > study.yaml
squeue --noheader --format='%i %m %l' | tee queue.txt | awk '$2 == "1234M" {print $1}' | xargs scancel
wait $run
"""


def has_slurm():
    path = os.environ["PATH"] + ":/usr/sbin:/sbin"
    if not all(shutil.which(tool, path=path) for tool in ("sbatch", "slurmctld", "slurmd", "munged", "ip", "unshare")):
        return False
    return (
        subprocess.run(["unshare", "--net", "--mount", "--pid", "--fork", "true"], capture_output=True).returncode == 0
    )


@pytest.mark.skipif(not has_slurm(), reason="needs SLURM (slurm-wlm, munge, iproute2), and root to start it")
def test_slurm_gives_the_report_of_a_local_run_although_a_job_is_cancelled(folder, other_folder):
    slow = {"type": "probe.Probe", "params": {"fault": "hang"}, "memory": 1234, "minutes": 7}
    for each in (folder, other_folder):
        each.formats = ["svg"]
        each.write(learners={"tree": None, "lda": None, "slow": slow}, resampling=["holdout"])
    folder.run()
    (other_folder / "broken").touch()
    cluster = [sys.executable, Path(__file__).with_name("one_node_slurm.py")]
    command = [*cluster, "bash", "-c", SCRIPT, Path(sys.executable).with_name("foldwise")]
    done = subprocess.run(command, cwd=other_folder.path, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1234M 7:00" in (other_folder / "queue.txt").read_text()
    # The retry would ask for 21 minutes, which is past the partition's limit.
    assert "mem_mb=2468" in (log := "".join(log.read_text() for log in other_folder.path.glob(".snakemake/log/*")))
    assert "runtime=12" in log
    assert "runtime=21" not in log
    assert other_folder.report() == folder.report()
