"""Timing a command as its user waits for it, start-up included."""

import os
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import psutil

SAMPLE_SECONDS = 0.5


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float
    """The peak of its processes together, or this one's size if that is greater."""


def timed(*command: object, env: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile("w+") as output, ThreadPoolExecutor(1) as sampler:
        started, ended = time.perf_counter(), threading.Event()
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, env=env)
        sampled = sampler.submit(_peak_bytes, process, ended)
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            ended.set()
        seconds = time.perf_counter() - started
        if status:
            output.seek(0)
            raise SystemExit(output.read())
    return Run(seconds, usage.ru_utime + usage.ru_stime, max(sampled.result(), usage.ru_maxrss * 1024) / 1e9)


def _peak_bytes(process: psutil.Process, ended: threading.Event) -> int:
    """The kernel records only the peak of each process by itself."""
    peak = 0
    while not ended.wait(SAMPLE_SECONDS):
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
    return peak
