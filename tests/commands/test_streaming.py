import threading

import pytest

from newscnn.commands import streaming
from newscnn.corpus.reading import Document


def test_a_document_is_given_before_the_next_arrives():
    answered = threading.Event()

    def typed():
        yield Document("first", None, "")
        assert answered.wait(30)
        raise ValueError("bad line")

    batches = streaming.as_available(typed())
    assert [document.text for document in next(batches)] == ["first"]
    assert next(batches) == []
    answered.set()
    with pytest.raises(ValueError, match="bad line"):
        list(batches)


def test_reading_stays_two_batches_ahead_at_most(monkeypatch):
    monkeypatch.setattr(streaming, "BATCH_DOCUMENTS", 10)
    read, given = [], []
    source = (read.append(n) or Document(str(n), None, "") for n in range(95))
    for batch in streaming.as_available(source):
        assert len(read) <= len(given) + 20
        given += batch
    assert [int(document.text) for document in given] == list(range(95))
