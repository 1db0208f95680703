"""The lists that an instructor makes: the class, groups, extensions, times and marks."""
