"""Work beyond one process: batches on many workers, and an expert over HTTP."""
