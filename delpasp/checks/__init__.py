"""What `check` warns of."""
