"""Where series come from: one module for each source, and `fetch`, which calls them."""
