"""Batches of queries, in several processes or on a Dask cluster."""
