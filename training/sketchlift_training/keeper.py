"""Scoring a run as it goes, and writing its files."""

import time
from pathlib import Path

import numpy as np

from sketchlift.wire.errors import InputError

from . import report
from .progress import Progress
from .stages.stage import Batch
from .stepping import Scorer

_SECONDS_PER_CHECKPOINT = 60
_SCORING_SHARE = 0.03  # Of the time.


class Keeper:
    """`scorer` holds the average weights, and `loss` is their latest on the `held` batches."""

    def __init__(self, progress: Progress, scorer: Scorer, held: list[Batch]) -> None:
        self.progress, self.scorer, self.held = progress, scorer, held
        self.stem = progress.folder / progress.network.stage
        self._score()
        self._save()

    def note(self, terms: dict[str, float], last: bool) -> None:
        if not np.isfinite(sum(terms.values())):
            raise InputError("The loss is no longer finite. The last saved weights are kept: lower --rate.")
        report.log_losses(table := Path(f"{self.stem}-losses.csv"), self.progress.seen, terms)
        if last or time.monotonic() > self._next_score:
            self._score()
        if last or time.monotonic() > self._next_save:
            self._save()
            self.scorer.stage.sheet(self.scorer.predict(self.held[0]), self.held[0]).save(f"{self.stem}-sheet.png")
            report.plot_losses(table)

    def _score(self) -> None:
        began = time.monotonic()
        self.loss = self.scorer.mean_loss(self.held)
        self.progress.keep_if_best(self.loss)
        report.log_losses(Path(f"{self.stem}-held-back.csv"), self.progress.seen, {"loss": self.loss})
        self._next_score = began + max((time.monotonic() - began) / _SCORING_SHARE, _SECONDS_PER_CHECKPOINT)

    def _save(self) -> None:
        self.progress.save()
        self._next_save = time.monotonic() + _SECONDS_PER_CHECKPOINT
