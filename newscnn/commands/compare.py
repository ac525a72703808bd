"""`compare`."""

from dataclasses import replace
from itertools import product
from typing import Annotated

from newscnn.classifier.recipes import parse_setting, parse_settings, recipe_named
from newscnn.commands.options import Data, Report, Shared, option
from newscnn.commands.train import Training
from newscnn.errors import UserError, check_range

MAX_RUNS = 100_000


def compare(
    data: Data,
    recipes: Annotated[str, option("A,B,C", "See `newscnn recipes`.")],
    training: Training,
    shared: Shared,
    vary: Annotated[
        list[str] | None,
        option("KEY=V1,V2", "Try each value; repeatable. gamma/mu=1/1,1.3/0.7 varies two as one."),
    ] = None,
    seeds: Annotated[int, option("N", "Runs of each, from --seed up.")] = 1,
    folds: Annotated[int | None, option("N", "Without --test. Default: 5 for few labels.")] = None,
    results: Annotated[str, option("FILE", "Finished runs; a rerun skips them.")] = "compare.jsonl",
    cluster: Annotated[str | None, option("ADDRESS", "A Dask scheduler to run on.")] = None,
    report: Report = None,
) -> None:
    """Train several recipes or settings on the same split, and tabulate their scores."""
    check_range("--seeds", seeds, 1, 1000)
    check_range("--folds", 1 if folds is None else folds, 1, 100)
    if folds and training.test:
        raise UserError("--folds and --test do not go together")
    fixed, choices, count = parse_settings(training.set or []), [], seeds * len(recipes.split(","))
    for assignment in vary or []:
        keys, _, values = assignment.partition("=")
        choices.append([parse_together(keys.split("/"), v.split("/")) for v in values.split(",")])
        count *= len(choices[-1])
    check_range("the number of runs", count, 1, MAX_RUNS)
    grid = [{k: v for part in parts for k, v in part.items()} for parts in product(*choices)]
    systems = [(name.strip(), varied) for name in recipes.split(",") for varied in grid]
    systems = list({repr(system): system for system in systems}.values())  # each once
    cleanings = [recipe_named(name, **fixed | varied).cleaning for name, varied in systems]
    markups = {cleaning["strip_markup"] for cleaning in cleanings}
    shared.check_output(results, data, *training.files)
    shared.check_output(report, data, *training.files)
    shared.check_distinct({"--results": results, "--report": report})

    from newscnn.evaluation.compare import Run, finish, summarise, tabulate
    from newscnn.evaluation.scores import table

    if report:
        from newscnn.evaluation.report import write_comparison
    if len(markups) > 1 and "-" in (data, *training.files):
        raise UserError("these recipes clean the text in two ways, so it must be a file, not stdin")
    openings = any(cleaning["openings"] for cleaning in cleanings)
    tokenizer = replace(shared.new_tokenizer(training.user_dict), openings=openings)
    datasets = {
        m: training.read(data, replace(tokenizer, strip_markup=m), shared, tags=True)
        for m in sorted(markups)
    }
    runs = [
        Run(name, fixed, varied, seed)
        for seed in range(shared.seed, shared.seed + seeds)
        for name, varied in systems
    ]
    rows = summarise(finish(runs, datasets, results, shared.seed, shared.workers, cluster, folds))
    print(table(tabulate(rows)))
    if report:
        write_comparison(report, rows)


def parse_together(keys: list[str], values: list[str]) -> dict[str, object]:
    if len(keys) != len(values):
        raise UserError(f"--vary {'/'.join(keys)} needs {len(keys)} values at a time, joined by /")
    return {key.strip(): parse_setting(key.strip(), v) for key, v in zip(keys, values, strict=True)}
