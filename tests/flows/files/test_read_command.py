CLEAN = "month,grade,steel,t\n2020-01,A,950.125,1\n2020-01,B,1,1\n2020-03,A,990,2\n"


def test_shows_month_and_value(cli, save, tmp_path):
    options = ("--column", "Steel", "--where", "grade=A")
    done = cli("read", save(CLEAN), *options)
    assert done.stdout.split() == ["month", "value", "2020-01", "950.125", "2020-03", "990.000"]
    assert "Months with no value (1): 2020-02" in done.stderr
    cli("read", save(CLEAN), *options, "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "month,value\n2020-01,950.125\n2020-03,990.0\n"


def test_lists_the_columns_to_choose_from(cli, save):
    done = cli("read", save(CLEAN), ok=False)
    assert done.stdout.split() == ["number", "column", "3", "steel", "4", "t"]
    assert "--column" in done.stderr


def test_the_input_is_never_written_over(cli, save):
    path = save(CLEAN)
    done = cli("read", path, "--column", "t", "--average", "--out", path, ok=False)
    assert "would replace the input" in done.stderr
    assert path.read_text() == CLEAN


def test_a_bad_option_is_named(cli, save):
    assert "COL=VALUE" in cli("read", save(CLEAN), "--where", "A", ok=False).stderr
    assert "--date-order" in cli("read", save(CLEAN), "--date-order", "dym", ok=False).stderr
