"""Progress bars, on standard error so that results can be piped."""

from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from app.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    columns = "{task.description}", rich.progress.BarColumn(), rich.progress.TimeElapsedColumn()
    with rich.progress.Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as display:
        bars: dict[str, rich.progress.TaskID] = {}

        def report(stage: str, done: float) -> None:
            if stage not in bars:
                bars[stage] = display.add_task(stage, total=1)
            display.update(bars[stage], completed=done)

        yield report
