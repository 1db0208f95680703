"""Read a notebook: its cells, which released cell each is, and the code that an answer needs."""
