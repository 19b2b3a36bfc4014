"""REVISE+, the paper's ablation of REVISED+: a VAE of its own, and no Declare term in either loss."""

from app.bundle.folder import MANIFEST, read_folder, write_folder
from app.counterfactuals.fit.vae import fit_vae
from app.counterfactuals.revised_plus.descent import RevisedPlus
from app.counterfactuals.revised_plus.losses import Weights
from app.networks.lstm import Committee
from app.networks.vae import Vae


def revise_plus(log):
    folder = log.cache / "plain-vae"
    if not (folder / MANIFEST).exists():
        files, quality = fit_vae([case.trace.activities for case in log.train], log.activities, rules=())
        write_folder(folder, log.task, quality, files)
    _, files = read_folder(folder)
    return RevisedPlus(Vae.from_files(files), Committee.from_files(log.bundle.files), Weights(declare=0))
