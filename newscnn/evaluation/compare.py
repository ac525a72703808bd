"""Many training runs on one split: here or on a Dask cluster, and never the same run twice."""

import hashlib
import json
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from newscnn import __version__
from newscnn.classifier.dataset import Dataset
from newscnn.classifier.recipes import Recipe, recipe_named
from newscnn.corpus.splits import split
from newscnn.errors import UserError, import_extra
from newscnn.evaluation.scores import score
from newscnn.progress import log
from newscnn.storage.files import StrPath

Record = dict[str, Any]
MEASURES = ("accuracy", "macro_f1")

_fitted: dict[int, dict] = {}  # the latest seed's vectors and topics, in this process
_one_at_a_time = threading.Lock()  # a run uses every core


@dataclass(frozen=True)
class Run:
    name: str
    fixed: dict[str, Any]
    varied: dict[str, Any]
    seed: int

    @property
    def recipe(self) -> Recipe:
        return recipe_named(self.name, **self.fixed | self.varied)

    def __call__(self, dataset: Dataset, workers: int | None) -> Record:
        assert dataset.test is not None
        with _one_at_a_time:
            if self.seed not in _fitted:
                _fitted.clear()
            cache, start = _fitted.setdefault(self.seed, {}), time.perf_counter()
            model = dataset.fit(
                self.name, self.fixed | self.varied, self.seed, workers, cache=cache
            )
            trained = time.perf_counter()
            probabilities = model.predict_proba(dataset.test.corpus)
            seconds = {
                "train_seconds": trained - start,
                "test_seconds": time.perf_counter() - trained,
            }
        scores = score(dataset.test.labels, probabilities, model.classes_)
        return vars(self) | seconds | {"scores": scores, "history": model.history_}


def finish(
    runs: list[Run],
    datasets: dict[bool, Dataset],
    results: StrPath,
    seed: int,
    workers: int | None,
    cluster: str | None = None,
) -> list[Record]:
    """Each run's record: from the results file if it is there, or else made and added to it.

    `datasets` holds the text with markup stripped (True), left in (False), or both.
    """
    datasets = with_test(datasets, seed)
    digests = {markup: dataset.digest() for markup, dataset in datasets.items()}
    described = (
        repr((__version__, digests[r.recipe.strip_markup], r.recipe, r.seed)) for r in runs
    )
    keys = [hashlib.sha256(text.encode()).hexdigest()[:20] for text in described]
    done = read_results(results)
    waiting = {key: run for key, run in zip(keys, runs, strict=True) if key not in done}
    log.info(f"{len(waiting)} of {len(runs)} runs to do; finished runs are kept in {results}")
    here = ((key, run(datasets[run.recipe.strip_markup], workers)) for key, run in waiting.items())
    try:
        for key, record in on_cluster(waiting, datasets, workers, cluster) if cluster else here:
            done[key] = record
            with open(results, "a", encoding="ascii") as file:
                print(json.dumps({"run": key} | record), file=file)
            log.info(f"{title(record)}, seed {record['seed']}: {record['scores']['accuracy']:.4f}")
    finally:
        _fitted.clear()
    return [done[key] | vars(run) for key, run in zip(keys, runs, strict=True)]


def with_test(datasets: dict[bool, Dataset], seed: int) -> dict[bool, Dataset]:
    """Without a test set, hold out the same stratified fifth of each."""
    cleanest = datasets[max(datasets)]
    if cleanest.test:
        return datasets
    kept, held = split(*cleanest.train, 0.2, seed)
    if not len(held):
        raise UserError("too few documents to hold a fifth out; give more, or --test")
    return {
        markup: replace(dataset, train=dataset.train.select(kept), test=dataset.train.select(held))
        for markup, dataset in datasets.items()
    }


def read_results(path: StrPath) -> dict[str, Record]:
    done = {}
    data = Path(path).read_bytes() if Path(path).exists() else b""
    for number, line in enumerate(data.splitlines(), 1):
        if not b'{"run": "'.startswith(line[:9]):
            raise UserError(
                f"{path}:{number}: not a file of compare's runs; name another --results"
            )
        try:
            record = json.loads(line)
            done[record["run"]] = record
        except ValueError:  # cut off by a kill, so that run is done again
            continue
    if data and not data.endswith(b"\n"):
        with open(path, "ab") as file:
            file.write(b"\n")
    return done


def on_cluster(
    runs: dict[str, Run], datasets: dict[bool, Dataset], workers: int | None, address: str
) -> Iterator[tuple[str, Record]]:
    dask = import_extra("distributed", "cluster")
    try:
        client = dask.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        sent = {markup: client.scatter(dataset, hash=False) for markup, dataset in datasets.items()}
        futures = {
            client.submit(run, sent[run.recipe.strip_markup], workers, pure=False): key
            for key, run in runs.items()
        }
        for future in dask.as_completed(futures, loop=client.loop):
            yield futures[future], future.result()


def title(record: Record) -> str:
    return " ".join(
        [record["name"], *(f"{key}={value}" for key, value in record["varied"].items())]
    )


def summarise(records: list[Record]) -> list[Record]:
    """One row for each system: its first run, with means and standard deviations over the seeds."""
    systems = defaultdict(list)
    for record in records:
        systems[title(record)].append(record)
    rows = []
    for name, runs in systems.items():
        row = runs[0] | {"title": name, "runs": len(runs)}
        for measure in MEASURES:
            values = [run["scores"][measure] for run in runs]
            row[measure] = mean(values), stdev(values) if len(values) > 1 else 0.0
        rows.append(
            row | {k: mean(run[k] for run in runs) for k in ("train_seconds", "test_seconds")}
        )
    return rows


def tabulate(rows: list[Record]) -> list[list[str]]:
    def cells(row: Record) -> list[str]:
        form = "{:.4f} ± {:.4f}" if row["runs"] > 1 else "{:.4f}"
        scores = (form.format(*row[measure]) for measure in MEASURES)
        return [row["title"], *scores, f"{row['train_seconds']:.1f}", f"{row['test_seconds']:.1f}"]

    return [["system", "accuracy", "macro F1", "training s", "testing s"], *map(cells, rows)]
