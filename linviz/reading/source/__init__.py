"""From a file or a workbook to records of cells."""
