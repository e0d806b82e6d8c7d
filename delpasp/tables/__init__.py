"""Where a table is, and its typed columns."""
