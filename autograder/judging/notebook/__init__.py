"""Judge each test cell of a notebook where it stands."""
