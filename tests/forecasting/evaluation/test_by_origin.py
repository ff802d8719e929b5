import numpy as np

from steelcast.evaluation.by_origin import compare_origins
from steelcast.evaluation.comparison import diebold_mariano


def test_a_variance_that_is_tiny_by_chance_does_not_pass_for_skill():
    errors = np.random.default_rng(0).uniform(5, 10, (1000, 2, 60))
    plain = np.array([diebold_mariano(a - b, 12).hln_p for a, b in errors])
    cautious = np.array([compare_origins(a, b, 12).hln_p for a, b in errors])
    assert (cautious >= plain - 1e-6).all()
    assert np.mean(cautious < 0.001) < np.mean(plain < 0.001) / 3
    assert 0.02 < np.mean(cautious < 0.05) < 0.1 < np.mean(plain < 0.05)
