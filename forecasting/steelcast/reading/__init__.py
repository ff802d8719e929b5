"""From the cells of a file or a table to one value a month."""
