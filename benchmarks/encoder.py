"""Our encoder beside transformers, sentence-transformers and SetFit. It needs the `rivals` extra.

    python benchmarks/encoder.py vectors|setfit CORPUS_FOLDER... [--split dev|test]

vectors   the least cosine between our vectors and theirs, and the tokens encoded each second
setfit    ten labels a class. Our side also gets the unlabelled text, which SetFit cannot use
"""

import argparse
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from common import WORKERS, header, medians, print_machine, read_split, row, seconds
from few_labels import POOL, draw
from sentence_transformers import SentenceTransformer

from newscnn import Classifier
from newscnn.classifier.recipes import ENCODER
from newscnn.corpus.tokenizer.cleaning import opening
from newscnn.encoder.encoder import TOKENS
from newscnn.encoder.published import open_encoder
from newscnn.wordvec.evaluation import unit


def rival(name: str, kind: torch.dtype = torch.float32) -> SentenceTransformer:
    model = SentenceTransformer(name, device="cpu").to(kind)
    model.max_seq_length = TOKENS
    return model


def vectors(options: argparse.Namespace) -> None:
    ours, theirs = open_encoder(options.encoder), rival(options.encoder)
    narrow = rival(options.encoder, torch.bfloat16)
    header("tokens a second", "least cosine", "newscnn", "float32", "ratio", "bfloat16", "ratio")
    for folder in options.folders:
        texts = list(map(opening, read_split(folder, "dev")[0]))
        sizes = np.cumsum(list(map(len, ours.token_ids(texts))))
        texts = texts[: np.sum(sizes < 20_000)]
        jobs = (
            partial(ours.encode, texts, WORKERS),
            partial(theirs.encode, texts),
            partial(narrow.encode, texts),
        )
        cosines = np.vecdot(unit(jobs[0]()), unit(jobs[1]()))
        a, b, c = (sizes[len(texts) - 1] / s for s in medians(*(partial(seconds, j) for j in jobs)))
        row(folder.name, f"{cosines.min():.6f}", round(a), round(b), a / b, round(c), a / c)


def setfit(options: argparse.Namespace) -> None:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments
    from sklearn.linear_model import LogisticRegression

    header("corpus", "pretrained, %", "SetFit, %", "our training, s", "theirs", "ratio")
    for folder in options.folders:
        texts, labels = read_split(folder, "train")
        rows, scored = (
            draw(labels, 10, 0),
            [part[:POOL] for part in read_split(folder, options.split)],
        )
        known = {"text": [texts[n] for n in rows], "label": [labels[n] for n in rows]}
        rest = [texts[n] for n in range(POOL) if n not in rows]
        ours = Classifier("pretrained", encoder=options.encoder)
        took = medians(partial(seconds, partial(ours.fit, *known.values(), unlabelled=rest)))[0]

        start = time.perf_counter()
        theirs = SetFitModel(rival(options.encoder), LogisticRegression())
        with tempfile.TemporaryDirectory() as scratch:
            settings = TrainingArguments(
                scratch,
                num_iterations=20,
                report_to="none",
                save_strategy="no",
                show_progress_bar=False,
            )
            Trainer(theirs, settings, Dataset.from_dict(known)).train()
        their_time = time.perf_counter() - start
        accuracy = np.mean(np.array(theirs.predict(scored[0])) == scored[1])
        row(
            folder.name,
            100 * ours.score(*scored),
            100 * accuracy,
            took,
            their_time,
            their_time / took,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=["vectors", "setfit"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    arguments = parser.parse_args()
    print_machine("torch", "sentence-transformers", "setfit")
    print({name: value for name, value in os.environ.items() if name.startswith("OPENBLAS")})
    torch.set_num_threads(WORKERS)
    globals()[arguments.task](arguments)
