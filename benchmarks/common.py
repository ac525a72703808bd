"""What the benchmarks share: loading, timing, tables and the line that names the machine."""

import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from newscnn.corpus.reading import read_labelled
from newscnn.errors import count_workers

WORKERS = count_workers(None)
NEWSCNN = [sys.executable, "-m", "newscnn"]


def print_machine(*packages: str) -> None:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    versions = ", ".join(f"{name} {version(name)}" for name in ("newscnn", "numba", *packages))
    print(f"{next(names, platform.machine())}, {WORKERS} cores;", end=" ")
    print(f"Python {platform.python_version()}, {versions}\n", flush=True)


def split_path(folder: Path, split: str) -> Path:
    """train.tsv, dev.tsv or test.tsv in a corpus folder, compressed or not."""
    return next(folder.glob(f"{split}.tsv*"))


def read_split(folder: Path, split: str) -> tuple[list[str], list[Any]]:
    documents = list(read_labelled(split_path(folder, split)))
    return [d.text for d in documents], [d.label for d in documents]


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*measures: Callable[[], float], runs: int = 3) -> list[float]:
    """Take the measures in turn, so that a slow spell of the machine falls on all alike."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def process(command: Sequence[Any]) -> tuple[float, float]:
    """Seconds and peak megabytes of a command, its worker processes included."""
    import psutil

    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as errors:
        child = psutil.Popen(
            [str(part) for part in command], stdout=subprocess.DEVNULL, stderr=errors
        )
        while child.poll() is None:
            try:
                family = [child, *child.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                child.wait(0.01 if time.perf_counter() - start < 1 else 0.1)
            except psutil.Error:  # still running, or a worker has just ended
                pass
        if child.returncode:
            errors.seek(0)
            sys.exit(errors.read().decode())
    return time.perf_counter() - start, peak / 1e6


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: Any) -> None:
    shown: Iterable[str] = (f"{c:.4g}" if isinstance(c, float) else str(c) for c in cells)
    print(f"| {' | '.join(shown)} |", flush=True)
