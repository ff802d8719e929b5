"""Forecasts, experiments and studies in MLflow."""
