"""ARIMA with rational transfer functions (Box and Jenkins), on plain arrays."""
