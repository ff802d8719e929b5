"""The rolling-origin engine: members, then weights, then intervals."""
