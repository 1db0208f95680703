"""Read a CSV file or a workbook, however it was saved."""
