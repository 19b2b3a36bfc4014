"""counterflow as a user would train and ask it."""

from app.bundle.bundle import load_bundle
from app.prediction.predictor import Predictor
from app.recommendations.recommender import advise
from app.training.pipeline import train
from benchmarks.servers import CACHE


def trained(task, name):
    out = CACHE / f"recommendations-{name}" / task.name
    return load_bundle(out) if (out / "manifest.json").exists() else train(task, out)


def advice(bundle, traces):
    return advise(bundle, traces, bundle.part(Predictor).predict(traces))
