"""Run a student's code against the public checks, and tell them how it went."""
