"""The steps of the monthly flow, as plain functions."""
