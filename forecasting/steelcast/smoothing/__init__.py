"""Damped trend exponential smoothing (McKenzie and Gardner)."""
