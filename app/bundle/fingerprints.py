"""Short hashes by which a bundle knows its training cases again, without keeping their ids."""

import hashlib
from collections.abc import Iterable

import numpy as np
import orjson

from app.arrays import Bools, Files
from app.eventlog.trace import Trace

FINGERPRINTS = "training_cases.bin"
BYTES = 5


def fingerprints(traces: Iterable[Trace]) -> bytes:
    return b"".join(sorted(map(_fingerprint, traces)))


def seen_in_training(traces: Iterable[Trace], files: Files) -> Bools:
    """False throughout for a bundle that does not record its cases."""
    known = np.frombuffer(files.get(FINGERPRINTS, b""), f"S{BYTES}")
    asked = np.frombuffer(b"".join(map(_fingerprint, traces)), f"S{BYTES}")
    return known.searchsorted(asked, "right") > known.searchsorted(asked)


def _fingerprint(trace: Trace) -> bytes:
    """Ids recur from log to log, so the start counts too, or without times the steps."""
    identity = trace.case_id, int(trace.events[0].timestamp or 0) if trace.timed else trace.activities
    return hashlib.blake2b(orjson.dumps(identity), digest_size=BYTES).digest()
