"""Weights that turn several forecasts into one."""
