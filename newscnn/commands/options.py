"""The options that several commands share, and the reading that goes with them."""

import inspect
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from newscnn.errors import UserError, check_range, count_workers
from newscnn.progress import log

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier
    from newscnn.classifier.dataset import Split
    from newscnn.commands.summary import Summary
    from newscnn.corpus.corpus import Corpus
    from newscnn.corpus.filtering import Filter
    from newscnn.corpus.reading import Document, ReadOptions
    from newscnn.corpus.tokenizer import Tokenizer


def option(metavar: str, about: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=about)


def flag(name: str, about: str) -> Any:
    return Option(name, help=about)


Data = Annotated[str, Argument(metavar="DATA", help="A labelled file or folder.")]
Text = Annotated[str, Argument(metavar="TEXT", help="A file, folder or page; - is stdin.")]
Model = Annotated[str, Argument(metavar="MODEL", help="A trained model.")]
Out = Annotated[str, option("FILE", "The file to write.")]
Report = Annotated[str | None, option("FILE.html", "Also write a page of tables and figures.")]
StopWords = Annotated[str | None, option("FILE", "Words to drop, one a line.")]
Keep = Annotated[str, option("WHICH", "all, words, no-stop-words or content.")]
UserDict = Annotated[str | None, option("FILE", "Words never to split, one a line.")]
EncodingErrors = Annotated[str, option("HOW", "strict, or replace.")]
ListEncoding = Annotated[str, option("NAME", "Of word lists, class names and vector files.")]
Settings = Annotated[list[str] | None, option("KEY=VALUE", "Change a setting; repeatable.")]
DateColumn = Annotated[str | None, option("C", "For --report. Default: one with a usual name.")]
SPELLED_OUT = {"none": "", "tab": "\t", "\\t": "\t"}  # what is hard to type


@dataclass
class Shared:
    """The options of every command that reads text."""

    lang: Annotated[
        str | None, option("CODE", "zh, ja, ko, en or other. Default: each text's own.")
    ] = None
    tokenizer: Annotated[
        str | None,
        option("NAME", "rjieba, jieba, mecab, regex, whitespace or char.", "--tokenizer"),
    ] = None
    format: Annotated[str | None, option("NAME", "The layout, such as csv or label-text.")] = None
    text_column: Annotated[list[str] | None, option("C", "A name or number; repeatable.")] = None
    label_column: Annotated[
        list[str] | None, option("C", "A name or number; repeat it for columns of 0 and 1.")
    ] = None
    label_separator: Annotated[
        str | None, option("TEXT", "What parts several labels in a cell, or none.")
    ] = None
    label_names: Annotated[str | None, option("FILE", "Names for class numbers.")] = None
    delimiter: Annotated[str | None, option("TEXT", "What parts the cells; tab for a tab.")] = None
    quote: Annotated[str | None, option("CHAR", "What encloses a cell, or none.")] = None
    header: Annotated[
        bool | None, flag("--header/--no-header", "Whether the first row holds names.")
    ] = None
    sheet: Annotated[str | None, option("NAME", "Of a workbook: a name or number.")] = None
    encoding: Annotated[str, option("NAME", "Such as gb18030, cp932 or cp949.")] = "utf-8"
    encoding_errors: EncodingErrors = "strict"
    list_encoding: ListEncoding = "utf-8"
    workers: Annotated[int | None, option("N", "Default: the cores available.")] = None
    seed: Annotated[int, option("N", "For all random choices.")] = 0
    quiet: Annotated[bool, flag("--quiet", "No progress or notes.")] = False

    def __post_init__(self) -> None:
        log.setLevel(logging.WARNING if self.quiet else logging.INFO)
        check_range("seed", self.seed, 0, 2**32 - 1)
        if self.workers is not None:
            count_workers(self.workers)
        for name in ("delimiter", "quote", "label_separator"):
            setattr(self, name, SPELLED_OUT.get(getattr(self, name), getattr(self, name)))
        if self.delimiter == "" or re.search("[\r\n]", f"{self.delimiter}{self.quote}"):
            raise UserError(
                "--delimiter and --quote hold no line break; for lines, use --format lines"
            )
        if len(self.quote or "") > 1 or (self.quote or '"') == self.delimiter:
            raise UserError("--quote takes one character other than the delimiter, or none")

    @property
    def reading(self) -> ReadOptions:
        from newscnn.corpus.reading import ReadOptions

        own = {f.name: getattr(self, f.name) for f in fields(ReadOptions) if f.name in vars(self)}
        own["label_column"] = tuple(self.label_column or ())
        return ReadOptions(**own, text_columns=tuple(self.text_column or ()))

    def joined(self, labels: Iterable[Any]) -> str:
        from newscnn.corpus.reading.corrections import joined

        return joined(labels, self.label_separator)

    def texts(self, path: str) -> Iterator[Document]:
        from newscnn.corpus.reading import read_texts

        return read_texts(path, replace(self.reading, label_names=""))

    def labelled(
        self, path: str, tokenizer: Tokenizer, tags: bool
    ) -> tuple[Split, Summary, Tokenizer]:
        """Read and tokenize a labelled file, and count what it holds."""
        import numpy as np

        from newscnn.classifier.dataset import Split
        from newscnn.commands.summary import Summary
        from newscnn.corpus.reading import read_labelled

        summary = Summary()
        documents = summary.watch(read_labelled(path, self.reading))
        corpus, tokenizer = tokenizer.encode((d.text for d in documents), self.workers, tags)
        return Split(corpus, np.fromiter(summary.labels, object)), summary, tokenizer

    def unlabelled(
        self, path: str, tokenizer: Tokenizer, wanted: Filter, tags: bool = False
    ) -> tuple[Corpus, Tokenizer]:
        texts, tags = (d.text for d in self.texts(path)), tags or wanted.keep == "content"
        corpus, tokenizer = tokenizer.encode(texts, self.workers, tags)
        corpus = wanted.settled(*tokenizer.languages)(corpus)
        log.info(f"{path}: {len(corpus):,} documents, {tokenizer.describe(corpus)}")
        return corpus, tokenizer

    def words(self, path: str | None) -> list[str] | None:
        from newscnn.corpus.reading.lists import read_words

        return None if path is None else read_words(path, self.reading)

    def new_tokenizer(self, user_dict: str | None = None) -> Tokenizer:
        from newscnn.corpus.tokenizer import Tokenizer

        return Tokenizer(self.lang or "", self.tokenizer or "", tuple(self.words(user_dict) or ()))

    def check_tokenizer(self, stored: Tokenizer) -> None:
        if self.lang not in (None, stored.lang) or self.tokenizer not in (None, stored.name):
            raise UserError(
                f"the model was trained with --lang {stored.lang} --tokenizer {stored.name}, "
                "and reads all text that way"
            )

    def classifier(self, path: str) -> Classifier:
        from newscnn.classifier.classifier import Classifier

        model = Classifier.load(path, self.workers)
        self.check_tokenizer(model.tokenizer_)
        return model

    def check_table(self, path: str | None, *inputs: str | None) -> None:
        from newscnn.corpus.reading.writing import check_writable

        self.check_output(path, *inputs)
        check_writable(path or "")

    def check_distinct(self, outputs: dict[str, str | None]) -> None:
        paths = {name: os.path.realpath(path) for name, path in outputs.items() if path}
        if len(set(paths.values())) < len(paths):
            raise UserError(f"{' and '.join(paths)} need different files")

    def check_output(self, path: str | None, *inputs: str | None) -> None:
        from newscnn.storage.files import check_output

        if path is not None:
            check_output(path, [*inputs, self.label_names])


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees the fields of each dataclass parameter as options of the command itself."""
    own = inspect.signature(command).parameters.values()
    groups = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    members = {name: inspect.signature(kind).parameters for name, kind in groups.items()}  # type: ignore[arg-type]

    @wraps(command)
    def run(**values: Any) -> None:
        for name, kind in groups.items():
            values[name] = kind(**{field: values.pop(field) for field in members[name]})  # type: ignore[operator]
        command(**values)

    listed = [p for p in own if p.name not in groups]
    listed += [p for group in members.values() for p in group.values()]
    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in listed])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in listed}
    return run
