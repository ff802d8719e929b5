"""Estimators on plain arrays. None knows about months, prices or members."""
