"""What `preview` and `diff` share, and how each shows its results."""
