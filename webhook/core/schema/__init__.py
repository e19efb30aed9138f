"""The shape of an object: which lists have keys, which values are atomic, and what the defaults are."""

from webhook.core.schema.fitting import fits
from webhook.core.schema.shape import UNKNOWN, Shape, shape_in

__all__ = ["UNKNOWN", "Shape", "fits", "shape_in"]
