"""Why an answer holds: as sentences, trees, pictures and exports."""
