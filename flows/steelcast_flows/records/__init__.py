"""What the ledger says afterwards: what is due, the live record, the status, verification."""
