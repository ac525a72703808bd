"""Reading a large workbook, beside the library that does the reading.

python benchmarks/reading.py DATA [--rows N]
"""

import argparse
import datetime
import tempfile
from itertools import cycle, islice
from pathlib import Path

from common import header, medians, print_machine, row, seconds
from python_calamine import CalamineWorkbook

from newscnn.corpus.reading import read_labelled
from newscnn.corpus.reading.writing import table_writer

parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
parser.add_argument("data")
parser.add_argument("--rows", type=int, default=100_000)
options = parser.parse_args()
print_machine("python-calamine")
with tempfile.TemporaryDirectory() as folder:
    path, day = Path(folder, "news.xlsx"), datetime.date(2027, 1, 1)
    with table_writer(path) as write:
        for n, (text, label, *_) in enumerate(
            islice(cycle(read_labelled(options.data)), options.rows)
        ):
            write([("id", n), ("date", day), ("label", label), ("text", f"{text} {n}")])
    ours, theirs = medians(
        lambda: seconds(lambda: sum(1 for _ in read_labelled(path))),
        lambda: seconds(
            lambda: (
                CalamineWorkbook.from_path(path)
                .get_sheet_by_index(0, load_merged_cells=False)
                .to_python()
            )
        ),
        runs=5,
    )
header("rows", "newscnn, s", "python-calamine, s", "ratio")
row(options.rows, ours, theirs, ours / theirs)
