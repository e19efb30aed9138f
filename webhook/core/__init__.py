"""The public Python API: plain dicts in, plain dicts out."""
