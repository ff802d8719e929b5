"""The commented steelcast.toml files that `steelcast init` writes."""
