"""What an agent knows: an immutable, indexed program, and how it is loaded, changed and saved."""
