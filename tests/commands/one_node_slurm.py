"""Run a command next to a private one-node SLURM: `python one_node_slurm.py COMMAND...`, as root.

The script runs itself again as process 1 of new namespaces, so the cluster touches neither the machine's network nor
its /etc/slurm, and ends with the command.
"""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

HOME = Path("/etc/slurm")  # the executor plugin drops SLURM_CONF, so the default place must do
ADDRESS = "127.0.0.2"  # SLURM's resolver wants an address besides 127.0.0.1


def configuration():
    node = socket.gethostname().partition(".")[0]
    cluster = {
        "ClusterName": "foldwise",
        "SlurmctldHost": f"{node}({ADDRESS})",
        "AuthInfo": f"socket={HOME}/socket",
        "StateSaveLocation": HOME,
        "SlurmdSpoolDir": HOME,
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SchedulerParameters": "batch_sched_delay=0",
        "SlurmdParameters": "config_overrides",
        "NodeName": f"{node} NodeAddr={ADDRESS} CPUs=4 RealMemory={psutil.virtual_memory().total >> 20}",
        "PartitionName": "all Nodes=ALL Default=YES MaxTime=12",
        "MinJobAge": 2,  # It forgets an ended job almost at once, and keeps no accounts.
    }
    for daemon in ("Slurmctld", "Slurmd"):
        cluster |= {f"{daemon}PidFile": HOME / f"{daemon}.pid", f"{daemon}LogFile": HOME / f"{daemon}.log"}
    return "".join(f"{key}={value}\n" for key, value in cluster.items())


def start_cluster():
    def do(line):
        return subprocess.run(line.split(), check=True, capture_output=True, text=True).stdout.strip()

    do("ip link set lo up")
    do(f"ip address add {ADDRESS}/8 dev lo")
    do(f"mount --no-mtab --types tmpfs --options mode=755 none {HOME}")
    (HOME / "slurm.conf").write_text(configuration())
    (HOME / "key").touch(mode=0o600)
    (HOME / "key").write_bytes(os.urandom(64))
    files = " ".join(f"--{name}-file={HOME}/{name}" for name in ("key", "pid", "seed", "log"))
    for daemon in (f"munged --socket={HOME}/socket {files}", "slurmctld", "slurmd"):
        subprocess.run(daemon.split(), check=True)
    for _ in range(300):
        if do("sinfo --noheader --format=%T") == "idle":
            return
        time.sleep(0.2)
    sys.exit("the cluster did not start")


if __name__ == "__main__":
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    if os.getpid() != 1:
        spaces = ["--net", "--mount", "--ipc", "--pid", "--fork", "--mount-proc", "--kill-child"]
        os.execvp("unshare", ["unshare", *spaces, sys.executable, *sys.argv])
    start_cluster()
    command = subprocess.Popen(sys.argv[1:])
    while (ended := os.wait())[0] != command.pid:  # process 1 also reaps the daemons' orphans
        pass
    sys.exit(os.waitstatus_to_exitcode(ended[1]))
