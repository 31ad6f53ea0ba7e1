"""Turns what a user's code raises into one sentence that names its line."""

import contextlib
import traceback
from collections.abc import Iterator

from scatlab.agents.user.sources import PACKAGE_FOLDER, is_installed
from scatlab.errors import ScatlabError

# An agent that calls `sys.exit` has failed, and must not end the command as if all were well.
FAILURES = (Exception, SystemExit)
_NOT_TO_BLAME = (PACKAGE_FOLDER, contextlib.__file__, "<frozen")


def raised(doer: str, error: BaseException) -> str:
    """Names the last line of the user's own files that was running, or else the first line outside scatlab."""
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not frame.filename.startswith(_NOT_TO_BLAME)]
    own = [frame for frame in outside if not is_installed(frame.filename)] or outside[:1]
    place = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
    return f"{doer} raised {type(error).__name__}{place}: {error}"


@contextlib.contextmanager
def blamed(doer: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise ScatlabError(raised(doer, error)) from error
