"""managedFields: who owns what, as sets of fields."""
