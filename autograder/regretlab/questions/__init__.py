"""Short questions and proofs, from a master's cell to what is released and what is kept back."""
