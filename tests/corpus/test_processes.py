import os

import pytest

from newscnn.corpus.tokenizer.processes import in_order


@pytest.mark.parametrize(
    ("patience", "workers", "here"), [(99, 2, True), (0, 1, True), (0, 2, False)]
)
def test_everything_before_a_pause_is_finished_before_more_is_read(patience, workers, here):
    results, size = [], 9

    def batches():
        yield from ([n] for n in range(size))
        yield []
        assert len(results) == size
        yield [size]

    for result in in_order(lambda batch: (batch[0], os.getpid()), batches(), workers, patience):
        results.append(result)
    assert [n for n, _ in results] == list(range(size + 1))
    assert {process == os.getpid() for _, process in results} == {here}
