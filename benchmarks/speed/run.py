"""Times each part of the package. Run it on a computer that is otherwise idle."""

import argparse
from pathlib import Path

PARTS = ("steps", "nodes", "jobs")

if __name__ == "__main__":
    from jobs import time_jobs
    from nodes import time_nodes
    from steps import time_steps

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--shared", type=Path, metavar="DIR", help="with data/ and vlnce_parity/")
    parser.add_argument("--minutes", type=int, default=1, help="of driving under a 1280x720 camera")
    args = parser.parse_args()
    parts = args.only or PARTS
    if "steps" in parts:
        time_steps(args.threads)
    if "nodes" in parts:
        time_nodes(args.threads, args.minutes)
    if "jobs" in parts:
        time_jobs(args.shared)
