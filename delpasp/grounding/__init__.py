"""The ground rules that a query needs, found on demand."""
