"""Running a term on the record: the class, an overview, the evidence for a mark, the log."""
