"""The command line. Each command is a function in `commands/`: arguments, library call, output.

Commands import what they need when they run, so that none waits for another's libraries.
"""

import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable

import typer

from newscnn.commands import (
    compare,
    dedupe,
    evaluate,
    label,
    predict,
    tokenize,
    topics,
    train,
    vectors,
)
from newscnn.commands.options import with_shared_options
from newscnn.errors import UserError
from newscnn.heap import use_one_heap
from newscnn.progress import log


def group(about: str, *commands: Callable[..., None]) -> typer.Typer:
    app = typer.Typer(
        help=about,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for command in commands:
        app.command(command.__name__.rstrip("_"))(with_shared_options(command))
    return app


app = group(
    "Sort news into categories: in Chinese, Japanese, Korean, English or any other language.",
    *(label.label, train.train, evaluate.eval_, predict.predict, train.recipes, compare.compare),
    *(tokenize.tokenize, dedupe.dedupe),
)
app.add_typer(
    group(
        "Train and query word vectors.",
        vectors.train,
        vectors.similar,
        vectors.analogy,
        vectors.eval_,
    ),
    name="vectors",
)
app.add_typer(
    group("Find topics with LDA.", topics.train, topics.show, topics.infer, topics.choose),
    name="topics",
)


def run(arguments: list[str] | None = None) -> int:
    """Run one command, and give its exit status. Ctrl-C and a closed pipe end it quietly."""
    handler, level = logging.StreamHandler(), log.level
    log.addHandler(handler)
    log.propagate = False
    try:
        app(arguments, prog_name="newscnn")
    except SystemExit as end:
        return int(end.code or 0)
    except UserError as error:
        log.error(f"newscnn: {error}")
    except OSError as error:
        log.error(
            f"newscnn: {error.filename or 'input or output failed'}: {error.strerror or error}"
        )
    except MemoryError:
        log.error("newscnn: out of memory; try less text, or smaller settings")
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = True
    return 1


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # whatever the locale
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that a draft file is removed
    use_one_heap()
    gc.set_threshold(200_000)  # importing Keras makes many objects and little garbage
    status = run()  # only if it fetches the arguments itself does typer expand wildcards on Windows
    gc.freeze()  # or Python would search them all once more as it exits
    try:
        sys.stdout.flush()
    except OSError:  # the pipe has closed, or the disk is full
        os._exit(status or 1)
    if any(thread.name == "reader" for thread in threading.enumerate()):
        os._exit(status)  # it waits on stdin, and would make Python's own exit abort
    sys.exit(status)
