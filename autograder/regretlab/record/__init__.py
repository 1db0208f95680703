"""What decides a mark: versions of work, results, one log of decisions, and standings from those.

Start with `standing.py`. `opening.py` reads the record, and `writing.py` alone changes it.
"""
