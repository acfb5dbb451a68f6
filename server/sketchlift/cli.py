"""The `sketchlift` command. Each subcommand imports what it needs when it runs, so that --help is instant."""

import atexit
import gc
import json
import logging
import os
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from threading import RLock
from typing import Any

from .blender.extension import build_extension
from .commands.arguments import OPTIONS, parser
from .commands.batch import Batch
from .commands.drawings import plan_redraw, plan_segment, plan_vary
from .commands.editing import plan_edit
from .commands.meshes import plan_reconstruct
from .wire.data import Options
from .wire.errors import InputError, SketchliftError

_BRIEF = ("reconstruct", "segment", "vary", "redraw", "edit")


def main(arguments: Sequence[str] | None = None) -> int:
    settings = vars(parser().parse_args(arguments))
    if arguments is not None or settings["command"] not in _BRIEF:
        return _run(settings)
    # Torch makes objects by the hundred thousand. Looking for garbage among them as they are made, and taking them
    # apart as the program ends, would each take about as long as a mesh does.
    gc.disable()
    status: list[int] = []
    atexit.register(_leave_at_once, status)  # The handlers that libraries add from here on run before it.
    status.append(_run(settings))
    return status[0]


def _leave_at_once(status: list[int]) -> None:
    if status:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status[0])


def _run(settings: dict[str, Any]) -> int:
    try:
        return _COMMANDS[settings.pop("command")](**settings) or 0
    except SketchliftError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        if error.filename is None:
            raise
        print(f"Cannot use {error.filename}: {error.strerror}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _reconstruct(**settings: Any) -> int:
    return _work_through(plan_reconstruct(**settings))


def _segment(**settings: Any) -> int:
    return _work_through(plan_segment(**settings))


def _vary(**settings: Any) -> int:
    return _work_through(plan_vary(**settings))


def _redraw(**settings: Any) -> int:
    return _work_through(plan_redraw(**settings))


def _edit(**settings: Any) -> int:
    return _work_through(plan_edit(**settings))


def _work_through(batch: Batch) -> int:
    from tqdm import tqdm

    tqdm.set_lock(RLock())  # Its own is for many processes, and starts one to look after it.
    if not gc.isenabled():  # Planning has imported torch. What is made from here on is collected as usual.
        gc.freeze()
        gc.enable()
    if others := batch.passed_over():
        print(others)
    failed, skipped, quiet = False, 0, None if batch.tasks[0].in_folder else True
    for outcome in tqdm(batch.outcomes(), total=len(batch.tasks), unit="drawing", disable=quiet):
        failed, skipped = failed or bool(outcome.error), skipped + outcome.skipped
        for line in [outcome.error] if outcome.error else outcome.remarks:
            tqdm.write(str(line), sys.stderr)
    if skipped:
        print(f"Skipped {skipped} of {len(batch.tasks)} as finished.")
    return int(failed)


def _serve(**settings: Any) -> None:
    from .service.server import serve

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    serve(**settings)


def _keys(folder: Path, name: str) -> None:
    from .service.access import add_client

    print(f"Move {add_client(folder, name)} to the client, and give {folder} to 'sketchlift serve --keys'.")


def _doctor(**settings: Any) -> int:
    from .commands.doctor import diagnose

    return int(not diagnose(**settings, say=print))


def _addon(output: Path, platform: str | None) -> None:
    build_extension(output, platform)
    print(f"Wrote {output}. Drag it into Blender, and press Set Up in the sidebar's Sketchlift tab.")
    print(f"To use this installation instead, set the extension's Server Program to {sys.executable}")


def _install(**settings: Any) -> None:
    from .blender.installer import install

    print(install(**settings))


def _train(**settings: Any) -> None:
    _need_train_extra()
    from sketchlift_training.trainer import Run, train

    train(Run(**settings))


def _evaluate(**settings: Any) -> None:
    _need_train_extra()
    from sketchlift_training.evaluation import evaluate, table

    options = Options(**{name: settings.pop(name) for name in OPTIONS})
    means = evaluate(options=options, **settings)
    print(table(means), json.dumps(means["all"]), sep="\n")


def _need_train_extra() -> None:
    if not (find_spec("numba") and find_spec("matplotlib")):
        raise InputError("This command needs the 'train' extra: run pip install '.[train]' in Sketchlift's folder.")


_RUNS = (_reconstruct, _segment, _vary, _redraw, _edit, _serve, _keys, _doctor, _addon, _install, _train, _evaluate)
_COMMANDS: dict[str, Callable[..., int | None]] = {run.__name__.lstrip("_"): run for run in _RUNS}
