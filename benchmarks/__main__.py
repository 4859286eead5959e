"""Runs the benchmarks and rewrites their sections of docs/benchmarks.md: all, or those named."""

import os
import platform
import re
import subprocess
import sys
from datetime import date
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
SECTIONS = {
    "accuracy": "Accuracy",
    "field": "Real use",
    "ablation": "Ablation",
    "evasion": "Evasion",
    "speed": "Speed",
    "bulk": "Bulk commands",
    "breadth": "Other operations and inputs",
    "doors": "Other inputs through each door",
    "service": "HTTP",
    "soak": "Soak",
    "mailserver": "Mail servers",
    "cluster": "Cluster",
}
PREFACE = """\
# Benchmarks

`HAMSIFT_CORPORA=FOLDER make benchmarks` writes this page, and `ARGS=speed` one section of it.
[CONTRIBUTING](../CONTRIBUTING.md) lists the corpora and programs that it needs. Peers run in the
same run as hamsift: only the ratios carry over to another machine.
"""


def _setting():
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    query = ["dpkg-query", "-Wf", "${Package} ${source:Upstream-Version}\n"]
    programs = ["bogofilter-bdb", "redis-server", "postfix"]
    debian = subprocess.run([*query, *programs], capture_output=True, text=True).stdout
    peers = [f"{name} {version(name)}" for name in ("scikit-learn", "fasttext", "fastapi")]
    return (
        f"Measured on {date.today()} on {os.cpu_count()} cores of {cpu[1] if cpu else 'a CPU'}, "
        f"with Python {platform.python_version()}, {', '.join(peers + debian.splitlines())}."
    )


def _section(name):
    """Each benchmark has a process of its own, so that none inherits another's memory."""
    command = [sys.executable, "-m", f"benchmarks.{name}"]
    figures = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(figures)
    method = import_module(f"benchmarks.{name}").__doc__.strip()
    return f"## {SECTIONS[name]}\n\n{method}\n\n{figures.strip()}\n"


def main(names):
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"no such benchmark: {', '.join(unknown)}; choose from {', '.join(SECTIONS)}")
    for name in names or SECTIONS:
        section = _section(name)
        parts = re.split(r"\n(?=## )", PAGE.read_text())[1:] if PAGE.exists() else []
        written = {part.partition("\n")[0][3:]: part for part in parts} | {SECTIONS[name]: section}
        sections = [written[title] for title in SECTIONS.values() if title in written]
        PAGE.write_text("\n".join([PREFACE, _setting() + "\n", *sections]))


if __name__ == "__main__":
    main(sys.argv[1:])
