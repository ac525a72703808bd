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

import numpy as np

from newscnn import __version__
from newscnn.classifier.dataset import Dataset
from newscnn.classifier.recipes import FEW, Recipe, recipe_named
from newscnn.corpus.splits import deal, split
from newscnn.errors import UserError, import_extra
from newscnn.evaluation.scores import answers, score
from newscnn.progress import log
from newscnn.storage.files import StrPath

Record = dict[str, Any]
MEASURES = ("accuracy", "micro_f1", "macro_f1")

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

    def __call__(self, folds: list[Dataset], workers: int | None) -> Record:
        """Train on each fold's documents, and score all their test documents together."""
        seconds, truth, parts = {"train_seconds": 0.0, "test_seconds": 0.0}, [], []
        with _one_at_a_time:
            if self.seed not in _fitted:
                _fitted.clear()
            cache, settings = _fitted.setdefault(self.seed, {}), self.fixed | self.varied
            for dataset in folds:
                assert dataset.test is not None
                start = time.perf_counter()
                model = dataset.fit(self.name, settings, self.seed, workers, cache=cache)
                trained = time.perf_counter()
                parts.append(model.predict_proba(dataset.test.corpus))
                seconds["train_seconds"] += trained - start
                seconds["test_seconds"] += time.perf_counter() - trained
                truth += dataset.test.labels.tolist()
        _, actual, chosen = answers(truth, probabilities := np.concatenate(parts), model)
        right = "".join("01"[same] for same in (actual == chosen).all(axis=1).tolist())
        scores = {"scores": score(truth, probabilities, model), "right": right}
        return vars(self) | seconds | scores | {"history": model.history_}


def finish(
    runs: list[Run],
    datasets: dict[bool, Dataset],
    results: StrPath,
    seed: int,
    workers: int | None,
    cluster: str | None = None,
    folds: int | None = None,
) -> list[Record]:
    """Each run's record: from the results file if it is there, or else made and added to it.

    `datasets` holds the text with markup stripped (True), left in (False), or both.
    """
    parted = with_test(datasets, folds, seed)
    digests = {markup: [part.digest() for part in parts] for markup, parts in parted.items()}
    described = (
        repr((__version__, digests[r.recipe.strip_markup], r.recipe, r.seed)) for r in runs
    )
    keys = [hashlib.sha256(text.encode()).hexdigest()[:20] for text in described]
    done = read_results(results)
    waiting = {key: run for key, run in zip(keys, runs, strict=True) if key not in done}
    log.info(f"{len(waiting)} of {len(runs)} runs to do; finished runs are kept in {results}")
    here = ((key, run(parted[run.recipe.strip_markup], workers)) for key, run in waiting.items())
    try:
        for key, record in on_cluster(waiting, parted, workers, cluster) if cluster else here:
            done[key] = record
            with open(results, "a", encoding="ascii") as file:
                print(json.dumps({"run": key} | record), file=file)
            log.info(f"{title(record)}, seed {record['seed']}: {record['scores']['accuracy']:.4f}")
    finally:
        _fitted.clear()
    return [done[key] | vars(run) for key, run in zip(keys, runs, strict=True)]


def with_test(
    datasets: dict[bool, Dataset], folds: int | None, seed: int
) -> dict[bool, list[Dataset]]:
    """Without a test set, hold out a stratified fifth; or, of few documents, each in turn."""
    cleanest = datasets[max(datasets)]
    if cleanest.test:
        return {markup: [dataset] for markup, dataset in datasets.items()}
    corpus, labels = cleanest.train
    strata = np.array([str(label) for label in labels])
    if (folds := folds or (5 if len(labels) <= FEW else 1)) > 1:
        dealt = deal(corpus, strata, folds, seed)
        held = [np.flatnonzero(dealt == fold) for fold in np.unique(dealt[dealt >= 0])]
    else:
        held = [split(corpus, strata, 0.2, seed)[1]]
    if not sum(map(len, held)):
        raise UserError("too few documents to hold any out; give more, or --test")

    def part(whole: Dataset, rows: np.ndarray) -> Dataset:
        train = whole.train.select(np.setdiff1d(np.arange(len(labels)), rows))
        return replace(whole, train=train, test=whole.train.select(rows))

    return {markup: [part(whole, rows) for rows in held] for markup, whole in datasets.items()}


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
    runs: dict[str, Run], datasets: dict[bool, list[Dataset]], workers: int | None, address: str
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
    rows, first = [], next(iter(systems.values()))
    for name, runs in systems.items():
        row = runs[0] | {"title": name, "runs": len(runs), "gain": paired_gain(runs, first)}
        for measure in MEASURES:
            values = [run["scores"][measure] for run in runs]
            row[measure] = mean(values), stdev(values) if len(values) > 1 else 0.0
        rows.append(
            row | {k: mean(run[k] for run in runs) for k in ("train_seconds", "test_seconds")}
        )
    return rows


def paired_gain(runs: list[Record], others: list[Record]) -> tuple[float, float]:
    """The gain in accuracy, and half the width of its 95% interval.

    Both systems meet the same documents under the same seeds. The gain varies with each, so the
    two variances are added, with Satterthwaite's degrees of freedom.
    """
    from scipy.special import stdtrit  # Student's t

    def marks(records: list[Record]) -> np.ndarray:
        return np.array([list(map(int, record["right"])) for record in records])

    gains = marks(runs) - marks(others)  # (seeds, documents)
    sources = [means for means in (gains.mean(axis=1), gains.mean(axis=0)) if len(means) > 1]
    variances = np.array([means.var(ddof=1) / len(means) for means in sources])
    if not variances.any():
        return float(gains.mean()), 0.0
    freedom = variances.sum() ** 2 / np.sum(variances**2 / [len(means) - 1 for means in sources])
    return float(gains.mean()), float(stdtrit(freedom, 0.975) * np.sqrt(variances.sum()))


def tabulate(rows: list[Record]) -> list[list[str]]:
    names = {"accuracy": "accuracy", "micro_f1": "micro F1", "macro_f1": "macro F1"}
    if "confusion" in rows[0]["scores"]:  # with one label a document, micro F1 is accuracy
        del names["micro_f1"]

    def cells(row: Record) -> list[str]:
        form, (gain, half) = "{:.4f} ± {:.4f}" if row["runs"] > 1 else "{:.4f}", row["gain"]
        scores = (form.format(*row[measure]) for measure in names)
        times = (f"{row[key]:.1f}" for key in ("train_seconds", "test_seconds"))
        paired = f"{gain:+.4f} ({gain - half:+.4f} to {gain + half:+.4f})"
        return [row["title"], *scores, *times, "" if row is rows[0] else paired]

    gain = "accuracy over the first (95% interval)"
    return [["system", *names.values(), "training s", "testing s", gain], *map(cells, rows)]
