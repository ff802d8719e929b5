"""Checks on forecasts, their errors and their inputs."""
