"""Writes a model whose network lies part of the way from one model's to that of another which was trained on from it.

python experiments/blend.py EARLIER LATER SHARE OUT

Training against one kind of opponent costs some strength against another. A blend sets that balance without training
again. Afterwards, set the levels with `scatlab calibrate --levels`.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from scatlab.hint.net.layout import PARTS
from scatlab.hint.net.model import load_model
from scatlab.hint.net.weights import Weights


def blend(earlier: Path, later: Path, share: float, out: Path) -> None:
    first = load_model(earlier)
    second = load_model(later)
    network = second.network.copy()
    for part in PARTS:
        for name in network[part].dtype.names:
            mixed = (1 - share) * first.network[part][name] + share * second.network[part][name]
            network[part][name] = np.rint(mixed) if network[part][name].dtype.kind == "i" else mixed
    command = f"python experiments/blend.py {earlier.name} {later.name} {share:g} {out.name}"
    run = second.history[-1] | {"command": command, "positions": 0, "curve": []}
    replace(second, weights=Weights.of(network), history=[*second.history, run]).save(out)


if __name__ == "__main__":
    earlier, later, share, out = sys.argv[1:]
    blend(Path(earlier), Path(later), float(share), Path(out))
