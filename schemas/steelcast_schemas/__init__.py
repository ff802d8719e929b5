"""What steelcast's tables and settings look like."""
