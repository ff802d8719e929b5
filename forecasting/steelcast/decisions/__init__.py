"""From a forecast to a decision: scenarios, budgets and what moved the forecast."""
