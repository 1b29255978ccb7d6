"""Which URLs and network addresses belong to the target."""
