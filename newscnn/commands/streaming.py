"""Batches from a stream that may pause: large when documents are waiting, and never late."""

import queue
import threading
from collections.abc import Iterable, Iterator

from newscnn.corpus.reading.documents import Document
from newscnn.corpus.tokenizer import BATCH_CHARACTERS

BATCH_DOCUMENTS = 4096
PAUSE = 0.01  # seconds without a new document that end a batch


def as_available(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """An empty batch marks a pause, and comes before the end or an error too."""
    waiting: queue.SimpleQueue[Document | Exception | str] = queue.SimpleQueue()
    room = threading.Semaphore(0)  # the reader stays one batch ahead, and no more

    def read() -> None:
        try:
            count = size = 0
            for document in documents:
                waiting.put(document)
                count, size = count + 1, size + len(document.text)
                if count == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
                    waiting.put("full")
                    room.acquire()
                    count = size = 0
            waiting.put("end")
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, name="reader", daemon=True).start()
    batch: list[Document] = []
    item: Document | Exception | str = "pause"
    while item != "end":
        try:
            item = waiting.get(timeout=None if item == "pause" else PAUSE)
        except queue.Empty:
            item = "pause"
        if isinstance(item, Document):
            batch.append(item)
            continue
        if item == "full":
            room.release()
        if batch:
            yield batch
            batch = []
        if item != "full":
            yield []
        if isinstance(item, Exception):
            raise item
