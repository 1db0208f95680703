"""From the files that are handed in to the notebooks that count: here as on the server."""
