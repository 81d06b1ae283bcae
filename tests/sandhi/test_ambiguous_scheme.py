def test_ascii_that_two_schemes_join_differently_is_refused_until_one_is_named(run):
    assert "Give --scheme" in run("sandhi", "join", "tat", "Siva", status=2).output
    assert run("sandhi", "join", "tat", "Siva", "--scheme", "slp1").stdout.startswith("tacCiva")
    assert run("sandhi", "join", "iti", "Adi").stdout.startswith("ityAdi")
