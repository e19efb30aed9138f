"""What the webhook costs, against its floor and its peer: `python -m benchmarks --help`."""
