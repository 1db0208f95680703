"""Judge a value. `saved` is here as well, because every course's test_public.py imports it."""
