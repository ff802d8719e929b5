from benchmarks import m3


def test_the_m3_shares_and_smape_meet_their_targets():
    data = list(m3.adjusted_series())
    assert len(data) == 3003
    assert m3.report_accuracy(data)
