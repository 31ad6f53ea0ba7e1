import pytest

from scatlab import ScatlabError, values


@pytest.mark.parametrize(
    "text", ["1,000,000", "1 000 000", "1\u202f000\u202f000", "1.000.000", "1'000'000", "1_000_000", "1e6"]
)
def test_a_million_however_it_is_written(text):
    assert values.whole(text, "games", 1, 10**9) == 1_000_000


@pytest.mark.parametrize(("text", "meant"), [("1,000", 1000), ("20.0", 20), ("2000.000", 2000), (20.000, 20)])
def test_numbers_that_can_mean_only_one_thing(text, meant):
    assert values.whole(text, "games", 1, 10**9) == meant


@pytest.mark.parametrize(("text", "meanings"), [("20.000", "20 or 20000"), ("1.500", "1.5 or 1500")])
def test_a_dot_that_may_part_thousands_is_refused(text, meanings):
    with pytest.raises(ScatlabError, match=f"games is ambiguous: {text} could mean {meanings}"):
        values.whole(text, "games", 1, 10**9)


@pytest.mark.parametrize("text", ["1,00", "10,00,000", "1,000.000", "0,500", "2,5", "nan", ""])
def test_other_separators_are_refused(text):
    with pytest.raises(ScatlabError, match="must be a whole number"):
        values.whole(text, "games", 1, 10**9)


def test_a_decimal_comma_gets_advice():
    with pytest.raises(ScatlabError, match="Write decimals with a point"):
        values.number("0,5", "minutes", 0, 10)
