"""Mathematics as students type it: read, typeset, worked out and tested. None of it is run."""
