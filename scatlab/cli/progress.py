"""A progress bar on standard error, shown only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_SECONDS = 15.0


@contextmanager
def progress_bar(description: str, unit: str = "games") -> Iterator[Callable[[float, float], None]]:
    """Gives a function to call with (done, total). The bar appears at the first call, and is gone at the end."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.completed:,.0f} {task.fields[unit]}", markup=False),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
        redirect_stdout=False,
    )

    def update(done: float, total: float) -> None:
        if not bar.task_ids:
            bar.add_task(description, completed=int(done), total=total, unit=unit)
            bar.start()
        bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield update
    finally:
        if bar.task_ids:
            bar.stop()


@contextmanager
def stages() -> Iterator[Callable[[float, str], None]]:
    """For long work in stages. Gives a function to call with the share done and what is going on.

    Away from a terminal it writes a line now and then, so that a log shows how far the work has come.
    """
    if not sys.stderr.isatty():
        told_at = -_LOG_SECONDS

        def log(share: float, doing: str) -> None:
            nonlocal told_at
            if time.monotonic() - told_at >= _LOG_SECONDS:
                told_at = time.monotonic()
                print(f"{share:4.0%} {doing}", file=sys.stderr, flush=True)

        yield log
        return
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    columns = (*Progress.get_default_columns()[1:], TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, doing: bar.update(task, completed=share, description=doing)
