"""What a run needs around it: a Prefect server, a lock, a deadline, workers."""
