"""`scatlab.Hint`, which stands above both the advice and the export so that it can offer both."""

from pathlib import Path

from scatlab.files import PathLike
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.export.module import export_module


class Hint(Advisor):
    """The Hint's advice. `model` is a file from `scatlab calibrate`; without one, the shipped model gives it.

    One Hint can serve several threads.
    """

    def export(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Writes this Hint as JavaScript in `folder`, and returns the path of its `hint.mjs`."""
        return export_module(self.model, folder, overwrite=overwrite)
