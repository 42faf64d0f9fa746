"""Grade a notebook by running its cells in order, with the author's test cells among them."""
