"""`tokenize` and `dedupe`."""

from typing import Annotated

from typer import Argument

from newscnn.commands.options import Data, Keep, Out, Shared, StopWords, UserDict, option


def tokenize(
    shared: Shared,
    text: Annotated[str, Argument(metavar="TEXT", help="A file, folder or page.")] = "-",
    keep: Keep = "all",
    stop_words: StopWords = None,
    user_dict: UserDict = None,
) -> None:
    """Print each document's tokens on one line, with spaces between them."""
    from newscnn.corpus.filtering import Filter

    wanted, texts = Filter(keep, shared.words(stop_words)), (d.text for d in shared.texts(text))
    batches, tokenizer = shared.new_tokenizer(user_dict).batches(texts)
    for corpus in map(wanted.settled(tokenizer.lang), tokenizer.stream(batches, shared.workers)):
        print("".join(" ".join(tokens) + "\n" for tokens in corpus), end="", flush=True)


def dedupe(
    data: Data,
    out: Out,
    shared: Shared,
    threshold: Annotated[float, option("T", "Sift4 distance over length; 0 for exact.")] = 0.2,
) -> None:
    """Write the documents without their duplicates, and list the ones removed."""
    from newscnn.corpus.dedupe import find_duplicates
    from newscnn.corpus.reading.spreadsheet import write_documents
    from newscnn.progress import log

    shared.check_output(out, data)
    documents = list(shared.texts(data))
    repeats = find_duplicates([document.text for document in documents], threshold)
    write_documents(out, [d for d, first in zip(documents, repeats, strict=True) if first < 0])
    for document, first in zip(documents, repeats, strict=True):
        if first >= 0:
            kept = documents[first]
            kind = "exact" if document.text == kept.text else "near"
            labels = f", labelled {document.label} and {kept.label}" * (
                document.label != kept.label
            )
            print(f"{document.source}\t{kind} duplicate of {kept.source}{labels}")
    log.info(f"kept {(repeats < 0).sum():,} of {len(documents):,} documents in {out}")
