"""Short hashes by which a bundle knows its training cases again, without keeping their ids."""

import hashlib
from collections.abc import Sequence

import numpy as np
import orjson

from app.arrays import Bools
from app.eventlog.case import Case

FINGERPRINTS = "training_cases.bin"
BYTES = 5


def fingerprints(cases: Sequence[Case]) -> bytes:
    return b"".join(sorted(map(_fingerprint, cases)))


def among(cases: Sequence[Case], stored: bytes) -> Bools:
    known, asked = (np.frombuffer(each, f"S{BYTES}") for each in (stored, b"".join(map(_fingerprint, cases))))
    return known.searchsorted(asked, "right") > known.searchsorted(asked)


def _fingerprint(case: Case) -> bytes:
    """Ids recur from log to log, so the start counts too, or without times the steps."""
    trace = case.trace
    identity = trace.case_id, int(case.started_at) if trace.timed else trace.activities
    return hashlib.blake2b(orjson.dumps(identity), digest_size=BYTES).digest()
