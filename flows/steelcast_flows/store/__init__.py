"""The workspace's database: the archive, the ledger, the cache and alert episodes."""
