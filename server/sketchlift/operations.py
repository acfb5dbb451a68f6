"""Each kind of request, carried out in this process."""

from pathlib import Path

from scipy.spatial import cKDTree
from threadpoolctl import ThreadpoolController

from .asset.budget import within_budget
from .asset.dressing import dressed_from_points
from .asset.given import on_canvas
from .asset.merging import merged, shared_out, stood
from .geometry.frames import VIEWPOINTS
from .networks.device import on_device
from .networks.weights import ready
from .parts.network import PartNet
from .parts.segmentation import segmentation, units_of
from .pipeline import Progress, lift, poisson, three_stages, voxel_for
from .sketch.decode import opened
from .sketch.network import PageNet
from .sketch.normalise import normalise
from .sketch.page import read_page
from .sketch.shown import contents_of, ink_picture
from .sketch.subject import Page, Subject
from .sketch.tracer import Tracer
from .sketch.turnaround import views_on
from .solid.contours import drawing_of
from .solid.surround import view_of
from .surface.edited import as_canvas_cloud
from .surface.meshing import mesh_from
from .surface.polisher import Polisher
from .variants.network import SketchVAE
from .variants.puppet import puppet_of
from .variants.sampling import BOLD, sample
from .views.network import ViewNet
from .views.sharpener import Sharpener
from .wire.data import Answer, Drawing, Drawings, Mesh, Options, PointCloud, Rebuilt, Request, Result, Strokes
from .wire.skeleton import Figure

NETWORKS = (PageNet, Tracer, PartNet, SketchVAE, ViewNet, Sharpener, Polisher)
_NUMPY_THREADS = ThreadpoolController().select(internal_api="openblas")


def load_all(weights: Path | None, device: str = "auto") -> None:
    """Load the networks now, so that bad weights are reported before any work starts."""
    on_device(device, lambda: [ready(kind, weights) for kind in NETWORKS])


def warm_up(weights: Path | None, device: str) -> None:
    """Libraries set themselves up on first use, and only then does a GPU show whether it works."""
    load_all(weights, device)
    bar = Strokes.from_lists([[(0, 0), (9, 0), (9, 1), (0, 1), (0, 0)]])
    perform(Request("reconstruct", bar, options=Options(device=device)), weights)


def perform(request: Request, weights: Path | None, progress: Progress = lambda step: None) -> Answer:
    """`progress` hears of each step before it starts, and may raise to stop the work."""
    # NumPy's products are all small here, and its threads would only fight with torch's for the cores.
    with _NUMPY_THREADS.limit(limits=1):
        return on_device(request.options.device, lambda: _perform(request, weights, progress))


def _perform(request: Request, weights: Path | None, progress: Progress) -> Answer:
    options = request.options
    if isinstance(request.source, PointCloud):
        progress("mesh")
        return _rebuilt(request.source, options, request.onto)
    if isinstance(request.source, Figure) or request.kind == "pose":
        from .asset.rigging.requests import answered

        progress("rig")
        return answered(request)

    progress("sketch")
    if request.edit and request.onto:
        from .editing.applying import edited

        return edited(request.onto, opened(request.source), request.edit, options)
    if request.kind == "ink":
        return ink_picture(request.source, options, weights)
    page = read_page(request.source, options, weights)
    if request.kind == "page":
        return contents_of(page)
    if request.kind == "reconstruct":
        return _reconstructed(page, request, weights, progress).sized(options.size)
    sketch = normalise(*_views(page, request), options, weights, shaded=request.kind != "redraw")
    if request.kind == "redraw":
        solid = three_stages(sketch, options, weights, progress)[1].solid
        surface = solid.surface()
        lines = [drawing_of(view_of(surface, camera, solid.voxel, facing=0.1)) for camera in VIEWPOINTS.values()]
        return Drawings(tuple(map(sketch.as_strokes, lines)), sketch.stroked)

    progress("parts")
    template, units = units_of(ready(PartNet, weights), sketch, options.category)
    if request.kind == "segment":
        return segmentation(sketch, template, units)
    progress("variants")
    puppet = puppet_of(sketch.lines, template)
    variants = sample(ready(SketchVAE, weights), puppet, request.count, BOLD * request.strength, request.seed)
    return Drawings(tuple(sketch.with_strays(variant.redrawn(sketch.lines)) for variant in variants), sketch.stroked)


def _reconstructed(page: Page, request: Request, weights: Path | None, progress: Progress) -> Result:
    """Each subject is read by itself, unless other drawings or a mesh say that the page is of one thing."""

    def lifted(subject: Subject, others: dict[str, Drawing | Subject], options: Options) -> Result:
        sketch = normalise(subject, others, options, weights)
        onto = request.onto and on_canvas(request.onto, sketch.to_sketch_frame)
        result = lift(sketch, options, weights, progress, onto, request.previous)
        if options.rig or options.rest_pose:
            from .asset.rigging.fitting import with_rig

            progress("rig")
            result = with_rig(result, options)
        return result

    if request.others or request.onto or request.options.turnaround:
        return lifted(*_views(page, request), request.options)
    if len(subjects := page.subjects()) == 1:
        return lifted(subjects[0], {}, request.options)
    options = shared_out(request.options, len(subjects))
    results = [lifted(subject, {}, options) for subject in subjects]
    return merged(stood(results) if request.stand else results, request.options.texture)


def _views(page: Page, request: Request) -> tuple[Subject, dict[str, Drawing | Subject]]:
    """The main drawing and the others. One that is given by itself takes the place of a turnaround's."""
    names = request.options.turnaround
    main, others = views_on(page, names) if names else (page.whole(), {})
    return main, {**others, **request.others}


def _rebuilt(given: PointCloud, options: Options, onto: Mesh | None) -> Rebuilt:
    cloud, back, spacing = as_canvas_cloud(given)
    dense = mesh_from(poisson(cloud, max(voxel_for(options), spacing), options), "crisp")
    mesh = on_canvas(onto, back) if onto else within_budget(dense, options)[0]
    tree = cKDTree(cloud.points, balanced_tree=False, compact_nodes=False)
    nearest = tree.query(mesh.vertices, eps=1)[1]
    mesh = dressed_from_points(mesh, dense, given.colours, tree, nearest, options)
    return Rebuilt(**vars(mesh) | {"vertices": mesh.vertices @ back[:3, :3] + back[:3, 3]}, nearest=nearest)
