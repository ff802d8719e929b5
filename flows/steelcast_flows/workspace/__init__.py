"""A workspace: its folder, its lock and backups, and what its ledger says afterwards."""

from steelcast_flows.workspace.folder import Workspace

__all__ = ["Workspace"]
