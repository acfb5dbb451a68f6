"""The samples, losses and contact sheet of each of the method's stages."""

from . import pages, parts, polisher, sharpener, tracer, variants, views

STAGES = {each.STAGE.network.stage: each.STAGE for each in (pages, tracer, parts, variants, views, sharpener, polisher)}
