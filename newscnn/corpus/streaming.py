"""Batches from a stream that may pause: large when documents are waiting, and never late."""

import queue
import threading
from collections.abc import Iterable, Iterator

from newscnn.corpus.lines import Document

BATCH_DOCUMENTS, BATCH_CHARACTERS = 4096, 2**20
PAUSE = 0.01  # seconds without a new document that end a batch


def as_available(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """A thread reads one batch ahead. Its error, if any, comes after the documents before it."""
    waiting: queue.SimpleQueue[Document | Exception | None] = queue.SimpleQueue()
    room = threading.Semaphore(0)

    def read() -> None:
        try:
            count = size = 0
            for document in documents:
                waiting.put(document)
                count, size = count + 1, size + len(document.text)
                if count == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
                    waiting.put(full)
                    room.acquire()
                    count = size = 0
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    full = Document("", None, "the end of a full batch")
    threading.Thread(target=read, name="reader", daemon=True).start()
    batch: list[Document] = []
    while True:
        try:
            item = waiting.get(timeout=PAUSE if batch else None)
        except queue.Empty:
            yield batch
            batch = []
            continue
        if item is full:
            room.release()
        elif isinstance(item, Document):
            batch.append(item)
            continue
        if batch:
            yield batch
            batch = []
        if isinstance(item, Exception):
            raise item
        if item is None:
            return
