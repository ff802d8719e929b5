"""What a run needs around it: a Prefect server, a schedule, a lock, a deadline, workers."""
