"""Fits the VAE on NLL + KL + the Declare term (equation 4 of the REVISED+ paper)."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from app.arrays import Files
from app.counterfactuals.fit.vae_quality import density_reference, reconstruction_quality
from app.declare.rule import Rule
from app.declare.tables import Tables, padded
from app.networks.declare_loss import DeclareLoss
from app.networks.export import export_onnx
from app.networks.manifold import LATENT, Autoencoder, Ids
from app.networks.vae import WINDOW, Vae, kl_loss, nll_loss
from app.progress import Progress, silent

KL_WEIGHT = 0.2
DECLARE_WEIGHT = 0.1
LEARNING_RATE = 0.015
BATCH, DECLARE_BATCH = 32, 8
MOST_UPDATES = 1200
UNKNOWN_SHARE = 0.003
FEWEST_HELD_OUT, MOST_HELD_OUT = 10, 500


def fit_vae(
    traces: Sequence[tuple[str, ...]],
    activities: Sequence[str],
    rules: Sequence[Rule],
    progress: Progress = silent,
    seed: int = 0,
) -> tuple[Files, dict[str, Any]]:
    """`traces` holds one finished trace for each case. With no `rules` there is no Declare term."""
    ids = {activity: index for index, activity in enumerate(activities)}
    unknown, end = len(ids), len(ids) + 1
    train, held_out = _hold_out([tuple(ids.get(each, unknown) for each in trace) for trace in traces], seed)
    tables = Tables(rules, activities)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        vae = _train(train, end, DeclareLoss(tables, len(ids)) if rules else None, progress)

    model = _export(vae)
    autoencoder = Autoencoder(model, end)
    reference = density_reference(autoencoder, held_out or train)
    files = {
        "vae.onnx": model,
        "vae.safetensors": safetensors.torch.save(vae.state_dict()),
        "manifold.safetensors": safetensors.numpy.save({"end": np.array([end]), "reference": reference}),
    }
    return files, reconstruction_quality(autoencoder, train, held_out, tables)._asdict()


def _hold_out(traces: Sequence[Ids], seed: int) -> tuple[list[Ids], list[Ids]]:
    """A network finds its own training traces too dense, so densities are ranked among others."""
    count = min(len(traces) // 8, MOST_HELD_OUT)
    count = count if count >= FEWEST_HELD_OUT else 0
    shuffled = [traces[index] for index in np.random.default_rng(seed).permutation(len(traces)).tolist()]
    return shuffled[count:], shuffled[:count]


def _train(traces: Sequence[Ids], end: int, declare_loss: DeclareLoss | None, progress: Progress) -> Vae:
    variants = Counter(piece for trace in traces for piece in _pieces((*trace, end)))
    rows = torch.from_numpy(padded(list(variants)))
    # The root keeps a few frequent variants from crowding out all the others.
    weights = torch.tensor(list(variants.values())).sqrt()
    updates = _updates(rows, end + 1)

    vae = Vae(end + 1)
    optimizer = torch.optim.Adam(vae.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, updates, pct_start=0.1)
    for update in range(updates):
        batch = rows[torch.multinomial(weights, BATCH, replacement=True)]
        # Annealing: at full weight from the start, the KL term would empty the latents before their use.
        annealed = min(1.0, update / (0.3 * updates))
        optimizer.zero_grad()
        torch.autograd.backward(_loss(vae, batch, end, annealed, declare_loss))
        torch.nn.utils.clip_grad_norm_(vae.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        progress("Learning what traces look like", (update + 1) / updates)
    return vae


def _pieces(tokens: Ids) -> list[Ids]:
    """All are full-length unless the trace fits in one, so a shorter row is a whole trace."""
    last = max(len(tokens) - WINDOW, 0)
    return [tokens[begin : begin + WINDOW] for begin in (*range(0, last, WINDOW), last)]


def _updates(rows: Tensor, tokens: int) -> int:
    """Few variants need few updates, and long traces over many activities can afford few."""
    affordable = 50_000_000 // (rows.shape[1] * (tokens + 300))
    return max(300, min(MOST_UPDATES, 200 + 2 * len(rows), affordable))


def _loss(vae: Vae, batch: Tensor, end: int, annealed: float, declare_loss: DeclareLoss | None) -> Tensor:
    batch = batch[:, : int((batch >= 0).sum(dim=1).max())]
    real = batch >= 0
    tokens = batch.where(real, end)
    # Requests hold activities that training never saw, and those must pass through as well.
    tokens = tokens.masked_fill((torch.rand(tokens.shape) < UNKNOWN_SHARE) & (tokens != end), end - 1)
    mean, log_variance = vae.encode(tokens)
    logits = vae.decode(mean + torch.randn_like(mean) * (log_variance / 2).exp())
    loss = (nll_loss(logits, tokens) + annealed * KL_WEIGHT * kl_loss(mean, log_variance))[real].mean()

    whole = (real.sum(dim=1) < WINDOW).nonzero()[:DECLARE_BATCH, 0]
    if declare_loss and len(whole):
        ended = one_hot(torch.tensor(end)).float()
        probabilities = logits[whole].softmax(dim=-1).where(real[whole, :, None], ended)
        loss = loss + annealed * DECLARE_WEIGHT * declare_loss(probabilities).mean()
    return loss


def _export(vae: Vae) -> bytes:
    example = {
        "tokens": torch.zeros(2, 3, dtype=torch.int64),
        "kept": torch.ones(2, 3),
        "noise": torch.zeros(2, 3, LATENT),
    }
    return export_onnx(vae, example, dict.fromkeys([*example, "costs", "decoded"], 2))
