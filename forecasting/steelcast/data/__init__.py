"""What was known and when: vintages, a history, and its snapshot at each origin."""
