"""Templated patches in Cluster API's format: generated for a GeneratePatchesRequest, or applied in admission."""

from webhook.core.patches.admission import Patched
from webhook.core.patches.generator import Generator, generate_patches
from webhook.core.patches.patchset import PatchSet, load_patches

__all__ = ["Generator", "PatchSet", "Patched", "generate_patches", "load_patches"]
