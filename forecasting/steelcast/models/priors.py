"""The built-in members' weights before any evidence, relative to one another."""

# For a price that wanders, and for one in a trend.
PRIORS = {
    "arima_tf": (1.2, 0.6),
    "error_correction": (4.0, 4.0),
    "pass_through": (3.2, 0.1),
    "ann": (0.9, 0.5),
    "lightgbm": (0.3, 0.2),
    "damped_trend": (0.1, 0.1),
    "no_change": (0.2, 0.1),
    "random_walk_drift": (0.1, 4.4),
}
