"""Every timing, one after another. It takes about an hour, on a machine that does nothing else."""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--data", metavar="FOLDER", help="more tables: CSV files with the target `class`")
data = parser.parse_args().data

for name in "fits twins tuning estimator schemes readers predict report_page workflow scale".split():  # noqa: SIM905
    print(f"\n{name}", flush=True)
    more = ["--data", data] if data and name in ("fits", "twins") else []
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *more], check=True)
