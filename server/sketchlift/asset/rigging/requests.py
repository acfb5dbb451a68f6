"""The requests `rig` and `pose`."""

from ...wire.data import Request, Strokes
from ...wire.skeleton import Figure, Rigged, Skeleton
from .checks import check_figure, check_skeleton
from .fitting import rig_for
from .posing import at_rest, bent_onto


def answered(request: Request) -> Rigged | Skeleton:
    source, skeleton, options = request.source, request.skeleton, request.options
    if skeleton:
        check_skeleton(skeleton)
    if isinstance(source, Figure):
        check_figure(source, skeleton)
        return rig_for(source, options, skeleton)
    assert skeleton and isinstance(source, Strokes)
    skeleton = at_rest(skeleton) if options.rest_pose else skeleton
    return skeleton if options.rest_pose and not len(source.counts) else bent_onto(skeleton, source)
