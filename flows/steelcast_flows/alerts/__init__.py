"""Findings become episodes, episodes become messages, and messages go to channels."""
