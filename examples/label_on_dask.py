"""Label a table that is too large for one machine:

    python examples/label_on_dask.py MODEL 'news/*.parquet' OUT_FOLDER [tcp://SCHEDULER:8786]

The texts are in a column named `text`. Without an address, it starts a cluster on this machine.
It needs `pip install "dask[complete]"`.
"""

import sys

import dask.dataframe as dd
from dask import delayed
from dask.distributed import Client

from newscnn import Classifier


def label(part, model):
    probabilities = model.predict_proba(part["text"].fillna(""))
    best = probabilities.argmax(axis=1)
    return part.assign(predicted=model.classes_[best], probability=probabilities.max(axis=1))


if __name__ == "__main__":
    model_file, tables, out, *address = sys.argv[1:]
    model = Classifier.load(model_file, workers=1)  # Dask shares out the cores
    with Client(*address, **{} if address else {"dashboard_address": None}):
        table = dd.read_parquet(tables)
        columns = label(table.head(1), model).iloc[:0]
        # As a delayed value, the model is sent to each worker once, and not with every part.
        table.map_partitions(label, delayed(model), meta=columns).to_parquet(out)
