"""What the ledger says afterwards: the live record, what is due, and whether it verifies."""
