"""Where the header, the data and the totals are."""
