"""REVISE+, the paper's ablation of REVISED+: a VAE of its own, and no Declare term in either loss."""

from collections.abc import Sequence

from app.arrays import Files
from app.counterfactuals.revised_plus import RevisedPlus
from app.counterfactuals.revised_plus_losses import Weights
from app.networks.lstm import Committee
from app.networks.vae import Vae
from app.training.vae import fit_vae


def fit_plain_vae(traces: Sequence[tuple[str, ...]], activities: Sequence[str]) -> Files:
    """Give it the traces and activities that the bundle's own VAE was fitted on."""
    return fit_vae(traces, activities, rules=())[0]


def revise_plus(bundle_files: Files, plain_vae: Files) -> RevisedPlus:
    return RevisedPlus(Vae.from_files(plain_vae), Committee.from_files(bundle_files), Weights(declare=0))
