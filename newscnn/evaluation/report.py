"""Self-contained HTML pages. The template escapes everything but the figures."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from newscnn.errors import import_extra
from newscnn.evaluation import figures
from newscnn.evaluation.compare import Record, tabulate, title
from newscnn.storage.files import StrPath, atomic_write

jinja2 = import_extra("jinja2", "report")
Section = dict[str, Any]  # a heading, and what report.html is to show under it
MEASURES = {"precision": "precision", "recall": "recall", "f1": "F1"}


def write_evaluation(
    path: StrPath, recipe: str, scores: dict[str, Any], history: list[dict], mistakes: list[tuple]
) -> None:
    classes = scores["classes"]
    table = [
        ["class", *MEASURES.values(), "documents"],
        *([label, *values.values()] for label, values in classes.items()),
        ["macro", *(scores[f"macro_{key}"] for key in MEASURES), scores["documents"]],
    ]
    series = {name: [row[key] for row in classes.values()] for key, name in MEASURES.items()}
    sections = [
        {
            "heading": "Scores for each class",
            "table": table,
            "figure": figures.bars(list(classes), series),
        },
        *_confusion("Confusion matrix", scores),
        *_learning_curves({recipe: history}),
        {"heading": "The most confident mistakes", "mistakes": mistakes},
    ]
    summary = f"accuracy {scores['accuracy']:.4f}, macro F1 {scores['macro_f1']:.4f}"
    summary += "" if "confusion" in scores else f", micro F1 {scores['micro_f1']:.4f}"
    write_page(path, f"{recipe}: {summary}", sections)


def write_comparison(path: StrPath, rows: list[Record]) -> None:
    series = {
        "accuracy": [r["accuracy"][0] for r in rows],
        "macro F1": [r["macro_f1"][0] for r in rows],
    }
    overall = figures.bars([row["title"] for row in rows], series)
    labels = sorted({label for row in rows for label in row["scores"]["classes"]})
    by_class = [
        [row["title"], *(row["scores"]["classes"].get(label, {}).get("f1", "") for label in labels)]
        for row in rows
    ]
    sections = [
        {"heading": "Scores", "table": tabulate(rows), "figure": overall},
        *(section for key in rows[0]["varied"] for section in _against(key, rows)),
        *_learning_curves({row["title"]: row["history"] for row in rows}),
        {"heading": "F1 for each class, first seed", "table": [["system", *labels], *by_class]},
        *(
            s
            for row in rows
            for s in _confusion(f"Confusion matrix: {row['title']}", row["scores"])
        ),
    ]
    write_page(path, f"Comparison on {rows[0]['scores']['documents']:,} test documents", sections)


def write_topic_choice(path: StrPath, rows: list[tuple[int, float, float]]) -> None:
    topics, perplexity, coherence = zip(*sorted(rows), strict=True)
    measures = {"Held-out perplexity (lower is better)": perplexity, "NPMI coherence": coherence}
    sections: list[Section] = [
        {"heading": "Scores", "table": [["topics", "perplexity", "coherence"], *rows]}
    ]
    for name, values in measures.items():
        sections.append(
            {"heading": name, "figure": figures.lines({name: (topics, values)}, "topics", "")}
        )
    write_page(path, "Choosing the number of topics", sections)


def _confusion(heading: str, scores: dict[str, Any]) -> list[Section]:
    """Several labels a document have none."""
    return [{"heading": heading, "confusion": scores}] if "confusion" in scores else []


def _learning_curves(histories: dict[str, list[dict]]) -> Iterator[Section]:
    for key, name in (("loss", "training loss"), ("dev_accuracy", "held-out accuracy")):
        series: dict[str, Any] = {
            system: ([epoch["epoch"] for epoch in history], [epoch[key] for epoch in history])
            for system, history in histories.items()
            if history and key in history[0]
        }
        if series:
            yield {
                "heading": f"Learning curve: {name}",
                "figure": figures.lines(series, "epoch", name),
            }


def _against(key: str, rows: list[Record]) -> Iterator[Section]:
    """A line for each system that differs only in this setting, and in those varied with it."""
    pairs = {
        other: {repr((r["varied"][key], r["varied"][other])) for r in rows}
        for other in rows[0]["varied"]
    }
    apart = [other for other in pairs if len(pairs[other]) > len(pairs[key])]
    for measure, name in (("accuracy", "accuracy"), ("macro_f1", "macro F1")):
        series: dict[str, Any] = defaultdict(lambda: ([], []))
        for row in rows:
            x, y = series[title(row | {"varied": {other: row["varied"][other] for other in apart}})]
            x.append(value if type(value := row["varied"][key]) in (int, float) else str(value))
            y.append(row[measure][0])
        yield {"heading": f"{name} against {key}", "figure": figures.lines(series, key, name)}


def write_page(path: StrPath, heading: str, sections: list[Any], lang: str = "") -> None:
    source = files("newscnn.evaluation").joinpath("report.html").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True)
    page = template.render(heading=heading, sections=sections, lang=lang * (len(lang) == 2))
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))
