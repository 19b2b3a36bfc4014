"""The REVISED+ paper's Table 3 for each method, beside the published figures."""

import argparse

import torch

from benchmarks.counterfactuals.methods import measure
from benchmarks.counterfactuals.paper_log import PaperLog
from benchmarks.counterfactuals.published import LOGS, TABLE_3
from benchmarks.counterfactuals.report import percent, print_table, with_mean
from benchmarks.counterfactuals.targets import targets

METHODS = ("search", "typical", "revised_plus", "revise_plus")
MODELS = (
    "Log|Deviant test cases|Found by the model %|Rules|Desired test cases within them %|"
    "VAE: exact %|VAE: edits off"
)
PAPER = "Method|Log|Success %|Plausible %|Length|y-NN|L1|L2|EMD|L0|DL edit|LCP|Diversity"
ADDED = (
    "Method|Log|Factuals|Coverage %|Results|Flip again %|No violation %|Edits|Judge agrees %|"
    "Unseen steps: factual|result|new|Dense %: factual|result|Give-away edits %|Only give-aways %|"
    "Median ms|95th ms"
)


def model_row(log):
    vae = log.bundle.quality["counterfactuals"]["vae"]
    found, within_rules, exact = percent(log.found, log.within_rules, vae["exact_reconstruction"])
    rules = len(log.explainer.rules.rules)
    return [log.name, log.deviant, found, rules, within_rules, exact, vae["mean_edit_distance"]]


def paper_row(result):
    got = result.figures
    length, *distances = got.distances or [None] * 7
    return [*percent(result.success, result.plausible), length, got.y_nn, *distances, got.diversity]


def added_row(result):
    got = result.figures
    valid = [got.factuals, *percent(got.coverage), got.results, *percent(got.flips_again, got.no_violation)]
    unseen = [got.unseen_steps_before, got.unseen_steps, got.new_unseen_steps]
    shares = percent(got.dense_before, got.dense, got.give_away_edits, got.only_give_aways)
    return [*valid, got.edits, *percent(got.judge_agrees), *unseen, *shares, got.median_ms, got.p95_ms]


def rows(results, row_of):
    for method, by_log in results.items():
        yield from with_mean(method, {name: row_of(result) for name, result in by_log.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", nargs="+", choices=LOGS, default=LOGS)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument(
        "--descents", type=int, default=10, help="most factuals for the paper's methods, but on Sepsis 2"
    )
    asked = parser.parse_args()
    torch.set_num_threads(1)

    logs = [PaperLog(name) for name in asked.logs]
    results = {
        method: {log.name: measure(log, method, asked.descents) for log in logs} for method in asked.methods
    }
    published = {
        f"{method}, published": {name: TABLE_3[method][name] for name in asked.logs}
        for method in asked.methods
        if method in TABLE_3
    }
    print_table("Targets", "Measure|Target|Measured|Met", targets(logs, results))
    print_table("What Table 3 leaves out", ADDED, rows(results, added_row))
    print_table("Table 3", PAPER, [*rows(results, paper_row), *rows(published, list)])
    print_table("The models", MODELS, map(model_row, logs))


if __name__ == "__main__":
    main()
