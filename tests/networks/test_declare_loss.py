from itertools import product

import numpy as np
import pytest
import torch

from app.declare.rule import Rule
from app.declare.rulebook import RuleBook
from app.networks.declare_loss import DeclareLoss
from tests.declare.traces import trace_of

NAMES = ("a", "b", "unknown")
END = len(NAMES)
BOOK = RuleBook(
    [
        Rule("Init", ("a",)),
        Rule("End", ("b",)),
        Rule("Exactly2", ("a",)),
        Rule("Alternate Succession", ("a", "b")),
        Rule("Not Chain Succession", ("b", "b")),
        Rule("Response", ("a", "never seen")),
    ]
)


@pytest.mark.parametrize("finished", [True, False])
def test_it_is_the_mean_number_of_violations_over_every_possible_decoding(finished):
    probabilities = torch.randn(1, 4, END + 1, generator=torch.Generator().manual_seed(0)).softmax(dim=-1)
    expected = 0.0
    for tokens in product(range(END + 1), repeat=4):
        trace = [NAMES[token] for token in tokens[: (*tokens, END).index(END)]]
        chance = np.prod([probabilities[0, step, token].item() for step, token in enumerate(tokens)])
        expected += chance * len(BOOK.report(trace_of(trace, finished)).violated)
    loss = DeclareLoss(BOOK.tables(NAMES[:2]), 2, finished)
    assert loss(probabilities).item() == pytest.approx(expected, rel=1e-4)


def test_descending_on_it_mends_a_trace():
    book = RuleBook([Rule("Init", ("a",)), Rule("Response", ("a", "b"))])
    logits = (2 * torch.eye(END + 1)[[1, 0, END]])[None].requires_grad_()
    loss, optimizer = DeclareLoss(book.tables(NAMES[:2]), 2), torch.optim.Adam([logits], lr=0.3)
    for _ in range(30):
        optimizer.zero_grad()
        loss(logits.softmax(dim=-1)).backward()
        optimizer.step()
    tokens = logits.argmax(dim=-1)[0].tolist()
    assert not book.report(
        trace_of([NAMES[token] for token in tokens[: (*tokens, END).index(END)]], True)
    ).violated


def test_no_rules_cost_nothing():
    assert DeclareLoss(RuleBook([]).tables(NAMES[:2]), 2)(torch.full((2, 3, 4), 0.25)).tolist() == [0, 0]
