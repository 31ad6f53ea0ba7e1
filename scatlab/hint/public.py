"""`scatlab.Hint`, which stands above both the advice and the export so that it can offer both."""

from pathlib import Path

from scatlab.errors import ScatlabError
from scatlab.files import PathLike
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.export.module import export_module


class Hint(Advisor):
    """The Hint's advice. `model` is a file from `scatlab calibrate`; without one, the shipped model gives it.

    At the `level` "expert" it also reads the other hands and plays close moves out, which takes longer. `phrases` is
    a translation of the reasons, or its JSON file. One Hint can serve several threads.
    """

    def export(self, folder: PathLike, *, card: bool = False, overwrite: bool = False) -> Path:
        """Writes this Hint as JavaScript in `folder`, and returns the path of its `hint.mjs`.

        With `card`, it writes only the model's strategy card, and returns the path of `card.js`.
        """
        if self.level != "best":
            raise ScatlabError("the expert cannot be exported, as it needs scatlab’s engine. Export Hint() instead")
        return export_module(self.model, folder, card=card, overwrite=overwrite)
