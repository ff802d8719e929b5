"""Everything that touches the world: files, services, storage, Prefect and MLflow.

`monthly` is the flow, and `steps` are its stages. Data enter through `files` and `sources`, rest
in `store`, and leave through `report`, `export`, `tracking` and `alerts`. `records` reads the
ledger back, and `runtime` holds the processes around a run.
"""
