"""One of the paper's logs, with the bundle and the judge that its training part gives."""

from statistics import fmean

import lightgbm

from app.bundle.bundle import load_bundle
from app.bundle.folder import MANIFEST
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.fit.quality import activity_counts, factuals, ids_of
from app.eventlog.reading import read_log
from app.eventlog.task import read_task
from app.labels.labelling import label_cases
from app.prediction.predictor import Predictor
from app.training.pipeline import train
from benchmarks.logs import data_folder
from benchmarks.servers import CACHE

JUDGE = {"objective": "binary", "min_child_samples": 5, "verbose": -1, "num_threads": 1}


class PaperLog:
    def __init__(self, name):
        self.name, self.task = name, read_task(data_folder() / "paper" / name / "task.toml")
        self.train, self.test = self._cases("train"), self._cases("test")
        self.cache = CACHE / "counterfactuals" / name
        folder = self.cache / "models" / name
        self.bundle = load_bundle(folder) if (folder / MANIFEST).exists() else train(self.task, folder)
        self.explainer = self.bundle.part(Explainer)
        self.activities = self.bundle.part(Predictor).encoding.activities
        self.factuals = factuals(self.explainer, self.test)
        self.deviant = sum(case.undesired for case in self.test)

        variants = [ids_of(self.explainer, case.trace) for case in self.train]
        labels = [case.undesired for case in self.train]
        counts = activity_counts(variants, len(self.activities))
        self._judge = lightgbm.train(JUDGE, lightgbm.Dataset(counts, labels))

    def judge(self, counts):
        """Whether a model that the search never sees expects the desired outcome too."""
        return self._judge.predict(counts, num_threads=1) < 0.5

    @property
    def found(self):
        return len(self.factuals) / self.deviant

    @property
    def within_rules(self):
        desired = (case.trace for case in self.test if not case.undesired)
        return fmean(not self.explainer.rules.report(each).violated for each in desired)

    def _cases(self, part):
        source = self.task.log.model_copy(update={"path": self.task.log.path.with_name(f"{part}.csv.gz")})
        return label_cases(self.task, read_log(source, self.task.columns).traces()).cases
