"""The one reader of the CSV files and workbooks that people bring."""
