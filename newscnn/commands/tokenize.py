"""`tokenize`."""

from typing import Annotated

from typer import Argument

from newscnn.commands.options import Keep, Shared, StopWords, UserDict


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
    for batch in tokenizer.stream(batches, shared.workers):
        corpus = wanted.settled(*tokenizer.having_seen(batch).languages)(batch)
        print("".join(" ".join(tokens) + "\n" for tokens in corpus), end="", flush=True)
