"""The built-in members' weights before any evidence, relative to one another."""

# For a price that wanders, and for one in a trend.
PRIORS = {
    "borrowed": (2.0, 2.0),
    "arima_tf": (0.3, 0.3),
    "error_correction": (3.0, 3.0),
    "pass_through": (2.0, 0.1),
    "ann": (0.3, 0.3),
    "lightgbm": (0.1, 0.1),
    "damped_trend": (0.1, 0.1),
    "no_change": (0.1, 0.1),
    "random_walk_drift": (0.1, 1.0),
}
