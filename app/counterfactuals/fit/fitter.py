"""Counterfactuals in `train` and `evaluate`."""

from collections.abc import Iterator, Sequence

from app.bundle.bundle import Bundle
from app.bundle.fitter import Fitted, Fitter, Quality, TrainingData
from app.bundle.parts import Parts
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.fit.explainer import fit_explainer
from app.counterfactuals.fit.quality import assess_counterfactuals
from app.counterfactuals.fit.showcase import showcase
from app.eventlog.case import Case
from app.formatting import share
from app.prediction.examples import EXAMPLES, EXAMPLES_JSON
from app.prediction.predictor import Predictor
from app.progress import Progress


class CounterfactualFitter(Fitter):
    def fit(self, data: TrainingData, parts: Parts, progress: Progress) -> Fitted:
        predictor = parts.part(Predictor)
        files, quality = fit_explainer(data.task, data.cases, predictor, progress)
        examples = showcase(predictor, Explainer({**parts.files, **files}, data.task, predictor), data.cases)
        return Fitted({**files, EXAMPLES: EXAMPLES_JSON.dump_json(examples)}, {"counterfactuals": quality})

    def evaluate(self, bundle: Bundle, cases: Sequence[Case], progress: Progress) -> Quality:
        figures = assess_counterfactuals(bundle.part(Explainer), cases, progress)
        measured = figures._asdict() | {"distances": figures.distances and figures.distances._asdict()}
        return {"counterfactuals": {**bundle.quality["counterfactuals"], "measured": measured}}

    def describe(self, quality: Quality) -> Iterator[str]:
        figures = quality["counterfactuals"]
        rules = ", ".join(f"{count} {source}" for source, count in figures["rules"].items())
        yield f"Rules: {rules or 'none'}."
        vae = figures["vae"]
        yield (
            f"The VAE reconstructs {share(vae['exact_reconstruction'])} of held-out variants exactly, and is "
            f"off by {vae['mean_edit_distance']:.2f} of {vae['mean_length']:.1f} events on average."
        )
        yield from (f"Note: {note}" for note in figures["notes"])
        if measured := figures.get("measured"):
            yield "Counterfactuals for undesired cases that the model predicts undesired:"
            flat = {**measured, **(measured["distances"] or {})}
            for name, value in flat.items():
                if isinstance(value, int | float):
                    yield f"  {name.replace('_', ' ')}: {value:.3g}"
