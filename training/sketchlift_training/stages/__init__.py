"""The samples, losses and contact sheet of each of the method's stages."""

from . import parts, sharpener, variants, views

STAGES = {stage.network.stage: stage for stage in (parts.STAGE, variants.STAGE, views.STAGE, sharpener.STAGE)}
