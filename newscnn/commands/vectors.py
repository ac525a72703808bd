"""`vectors train`, `similar`, `analogy` and `eval`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from newscnn.commands.options import EncodingErrors, Shared, StopWords, Text, UserDict, flag, option
from newscnn.errors import UserError, check_choice
from newscnn.progress import log

if TYPE_CHECKING:
    from newscnn.wordvec.vectors import WordVectors

File = Annotated[str, Argument(metavar="FILE", help="Word vectors, or a classifier.")]
Encoding = Annotated[str, option("NAME", "Of the words.", "--encoding", "--list-encoding")]
Top = Annotated[int, option("N", "How many words to list.")]


def train(
    text: Text,
    out: Annotated[str, option("FILE", "Binary if it ends in .bin, else text.")],
    shared: Shared,
    method: Annotated[str, option("NAME", "cbow, skipgram or glove.")] = "cbow",
    loss: Annotated[str | None, option("hs|ns", "Huffman tree or negatives. Default: ns.")] = None,
    dim: Annotated[int, option("N", "Numbers in a vector.")] = 100,
    window: Annotated[int | None, option("N", "Words each side. Default: 5; GloVe 10.")] = None,
    min_count: Annotated[int, option("N", "Drop rarer words.")] = 5,
    epochs: Annotated[int | None, option("N", "Default: 5; GloVe 15.")] = None,
    alpha: Annotated[float | None, option("R", "The rate. Default: 0.05; skip-gram 0.025.")] = None,
    negative: Annotated[int | None, option("N", "Negatives for each word. Default: 5.")] = None,
    sample: Annotated[float | None, option("T", "Subsampling. Default: 0.001.")] = None,
    drop_stop_words: Annotated[bool, flag("--drop-stop-words", "By the built-in list.")] = False,
    stop_words: StopWords = None,
    user_dict: UserDict = None,
) -> None:
    """Learn word vectors from text."""
    from newscnn.corpus.filtering import Filter
    from newscnn.wordvec import GloVe, Word2Vec

    check_choice("--method", method, ("cbow", "skipgram", "glove"))
    check_choice("--loss", loss or "ns", ("hs", "ns"))
    settings: dict[str, Any] = {"window": window, "epochs": epochs, "alpha": alpha}
    if method != "glove":
        settings |= {"sg": int(method == "skipgram"), "hs": int(loss == "hs"), "sample": sample}
        settings["negative"] = 0 if loss == "hs" and negative is None else negative
    elif (loss, negative, sample) != (None, None, None):
        raise UserError("--loss, --negative and --sample are word2vec's, not GloVe's")
    model = (GloVe if method == "glove" else Word2Vec)(
        vector_size=dim,
        min_count=min_count,
        seed=shared.seed,
        workers=shared.workers,
        **{name: value for name, value in settings.items() if value is not None},
    )
    shared.check_output(out, text, stop_words, user_dict)

    # Segmented text is taken exactly as it is, punctuation and all.
    keep = "all" if shared.tokenizer == "whitespace" else "words"
    wanted = Filter("no-stop-words" if drop_stop_words else keep, shared.words(stop_words))
    corpus, _ = shared.unlabelled(text, shared.new_tokenizer(user_dict), wanted)
    model.fit(corpus).wv.save_word2vec_format(out)
    log.info(f"saved {len(model.wv):,} vectors in {out}")
    for epoch, value in enumerate(model.losses_, 1):
        print(f"epoch {epoch}\tloss {value:.4f}")


def similar(
    file: File,
    words: Annotated[list[str], Argument(metavar="WORD", help="Several are added up.")],
    minus: Annotated[list[str] | None, option("WORD", "A word to subtract; repeatable.")] = None,
    top: Top = 10,
    encoding: Encoding = "utf-8",
    encoding_errors: EncodingErrors = "strict",
) -> None:
    """List the nearest words, with their cosines."""
    from newscnn.corpus.tokenizer.cleaning import normalise

    wv = load_vectors(file, encoding, encoding_errors)
    plus, minus = ([w if w in wv else normalise(w) for w in side] for side in (words, minus or []))
    for word, cosine in wv.most_similar(plus, minus, top):
        print(f"{word}\t{cosine:.4f}")


def analogy(
    file: File,
    a: str,
    b: str,
    c: str,
    top: Top = 10,
    encoding: Encoding = "utf-8",
    encoding_errors: EncodingErrors = "strict",
) -> None:
    """A is to B as C is to what?"""
    similar(file, [b, c], [a], top, encoding, encoding_errors)


def eval_(
    file: File,
    tests: Annotated[list[str], Argument(metavar="TEST", help="Analogies, or scored pairs.")],
    encoding: Encoding = "utf-8",
    encoding_errors: EncodingErrors = "strict",
) -> None:
    """Score vectors on analogies (four words a line) or on pairs (two words and a score)."""
    from newscnn.wordvec.evaluation import holds_analogies

    wv = load_vectors(file, encoding, encoding_errors)
    for test in tests:
        if holds_analogies(test):
            accuracy, (*_, total) = wv.evaluate_word_analogies(test)
            asked = len(total["correct"]) + len(total["incorrect"])
            print(f"{test}\taccuracy {accuracy:.4f}\t{asked:,} questions with known words")
        else:
            _, spearman, unknown = wv.evaluate_word_pairs(test)
            print(f"{test}\tSpearman {spearman[0]:.4f}\t{unknown:.1f}% of pairs unknown")


def load_vectors(path: str, encoding: str, errors: str) -> WordVectors:
    from newscnn.storage.archive import is_model, open_parts
    from newscnn.wordvec.vectors import WordVectors

    if not is_model(path):
        return WordVectors.load_word2vec_format(path, encoding=encoding, errors=errors)
    with open_parts(path, ["vectors"]) as parts:
        if "vectors" not in parts:
            raise UserError("this model has no word vectors")
        return WordVectors.from_part(parts["vectors"])
