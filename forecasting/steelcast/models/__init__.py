"""The members of the combination, one to a file."""
