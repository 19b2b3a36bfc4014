import random

import numpy as np
import pytest
import torch
from rapidfuzz.distance import Levenshtein

from app.counterfactuals.fit import vae as training
from app.counterfactuals.fit.vae import fit_vae
from app.declare.rule import Rule
from app.declare.tables import Tables
from app.demo.simulator import WORK, simulate
from app.networks.declare_loss import DeclareLoss
from app.networks.manifold import LATENT, Autoencoder, Manifold
from app.networks.vae import Vae

ACTIVITIES = tuple(WORK)
UNKNOWN, END = len(ACTIVITIES), len(ACTIVITIES) + 1
RULES = [Rule("Init", ("Register",)), Rule("Alternate Succession", ("Send offer", "Final review"))]


def variants(cases, seed):
    return [trace.activities for trace in simulate(cases, seed) if trace.finished]


@pytest.fixture(scope="module")
def fitted():
    return fit_vae(variants(1000, seed=0), ACTIVITIES, RULES)


@pytest.fixture(scope="module")
def manifold(fitted):
    return Manifold.from_files(fitted[0])


@pytest.fixture(scope="module")
def fresh():
    return [tuple(map(ACTIVITIES.index, variant)) for variant in variants(300, seed=1)]


@pytest.fixture
def brief_training(monkeypatch):
    monkeypatch.setattr(training, "_updates", lambda rows, tokens: 60)


def test_it_reconstructs_variants_that_it_never_saw(fitted):
    _, quality = fitted
    assert quality["held_out_variants"] > 20
    assert quality["exact_reconstruction"] > 0.9
    assert quality["mean_edit_distance"] < 0.2
    assert quality["reconstructions_within_rules"] > 0.95
    assert quality["decodings_within_rules"] > 0.7


@pytest.mark.parametrize("length", [1, 2, 50, 5000])
def test_onnx_equals_torch_alone_and_beside_a_longer_trace(fitted, length):
    files, _ = fitted
    ids = np.random.default_rng(length).integers(END, size=length).tolist()
    tokens = torch.tensor([[*ids, END]])
    expected, _ = Vae.from_files(files)(tokens, torch.ones(tokens.shape), torch.zeros(*tokens.shape, LATENT))
    served = Autoencoder(files["vae.onnx"], END)
    for batch in ([ids], [ids, [0] * (length + 7)]):
        np.testing.assert_allclose(served.costs(batch)[0, : length + 1], expected[0], rtol=1e-2, atol=1e-2)


def test_real_traces_spread_over_the_percentiles_and_shuffled_ones_lie_below(manifold, fresh):
    assert 35 < np.median(manifold.density_percentile(fresh)) < 65
    shuffled = [random.Random(0).sample(ids, len(ids)) for ids in fresh]
    assert np.quantile(manifold.density_percentile(shuffled), 0.95) < 5


@pytest.mark.parametrize("length", [3, 6, 9])
def test_a_prefix_is_ranked_among_prefixes_of_its_length(manifold, fresh, length):
    prefixes = [ids[:length] for ids in fresh if len(ids) >= length]
    assert np.median(manifold.density_percentile(prefixes, finished=False)) > 30
    assert np.median(manifold.density_percentile([ids[::-1] for ids in prefixes], finished=False)) < 5


def test_a_prefix_is_not_dense_as_a_finished_trace(manifold, fresh):
    assert np.median(manifold.density_percentile([ids[:5] for ids in fresh], finished=True)) < 5


def test_decodings_are_repeatable_distinct_and_near(manifold, fresh):
    decoded = manifold.decodings(fresh[0], 20)
    assert decoded == manifold.decodings(fresh[0], 20)
    assert len({fresh[0], *decoded}) == len(decoded) + 1 > 5
    assert np.median([Levenshtein.distance(fresh[0], each) for each in decoded]) <= 4


def test_decodings_keep_the_frozen_events(manifold, fresh):
    odd = (UNKNOWN, *fresh[0][::-1])
    decoded = manifold.decodings(odd, 20, frozen=5)
    assert decoded
    assert all(each[:5] == odd[:5] for each in decoded)


def test_empty_and_very_long_traces_get_a_percentile(manifold):
    assert manifold.density_percentile([]).shape == (0,)
    assert manifold.density_percentile([(), (0, UNKNOWN) * 2500] * 3).tolist() == [0] * 6


def test_training_is_seeded_and_needs_no_minimum_of_traces(brief_training):
    traces = [("a", "b"), ("a", "c", "b"), ()]
    first, again, other = (fit_vae(traces, "abc", [], seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first[1]["held_out_variants"] == 0


def test_it_learns_the_end_of_traces_longer_than_an_update_reads(monkeypatch):
    monkeypatch.setattr(training, "_updates", lambda rows, tokens: 200)
    _, quality = fit_vae([("a", "b") * count + ("c",) for count in (100, 120, 2000)], "abc", [])
    assert quality["exact_reconstruction"] == 1


def test_the_declare_term_makes_decodings_break_fewer_rules(brief_training, monkeypatch):
    monkeypatch.setattr(training, "DECLARE_WEIGHT", 1.0)
    traces = variants(70, seed=0)
    tokens = torch.tensor([[*map(ACTIVITIES.index, trace), *[END] * (20 - len(trace))] for trace in traces])
    declare_loss = DeclareLoss(Tables(RULES, ACTIVITIES), len(ACTIVITIES))

    def violations(rules):
        vae = Vae.from_files(fit_vae(traces, ACTIVITIES, rules)[0])
        return declare_loss(vae.decode(vae.encode(tokens)[0]).softmax(dim=-1)).mean()

    assert violations(RULES) < 0.7 * violations([])
