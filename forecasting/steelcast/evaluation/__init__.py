"""How good forecasts were, and whether one is better than another."""
