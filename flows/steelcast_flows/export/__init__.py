"""Results on their way out: files, workbooks and the terminal."""
