"""What a run needs around it: servers, workers and their environment."""
