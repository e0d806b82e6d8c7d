"""Pieces of the cone as facts for the encodings, and clingo's answers as plain Python values."""
