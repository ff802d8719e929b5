from steelcast.evaluation.skill import comparison_matrices

__all__ = ["comparison_matrices"]
