"""Where a table is, and its typed columns.

`reading` is the way in. For a `Location` it has the reader of that kind of file make a `Sheet` of raw cells, and
`cells` gives each chosen column its type. The result is a `Table`. Polars is imported only for files and DataFrames.
"""
