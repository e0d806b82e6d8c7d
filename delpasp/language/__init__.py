"""Terms, clauses and directives, and how they are read from text and written back."""
