"""A simulation and strategy lab for the card game 31.

The public API is listed in `__init__.pyi`. Its names load on first use, so `scatlab --help` needs no numba or pandas.
"""

import lazy_loader

from scatlab.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
