"""A supervised quiz on homework: a paper for each student, its key, and banks for an LMS."""
