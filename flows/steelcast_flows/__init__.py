"""Everything that touches the world: files, services, storage, Prefect and MLflow."""
