import pytest

from hamsift.features.links import destination, unwrapped

TARGET = "https://prize.example/a-b"


@pytest.mark.parametrize(
    "link",
    [
        TARGET,
        "https://search.example/url?q=https://prize.example/a-b&sa=D",
        "https://guard.example/?url=https%3A%2F%2Fprize.example%2Fa-b&data=05",
        "https://guard.example/?url=https%253a%252f%252fprize.example%252fa-b",
        "https://count.example/L0/https:%2F%2Fprize.example%2Fa-b",
        "https://guard.example/v2/url?u=https-3A__prize.example_a-2Db&d=Dw",
        "https://one.example/?u=https%3A%2F%2Ftwo.example%2F%3Fu%3Dhttps%253A%252F%252Fprize.example/a-b",
    ],
)
def test_a_link_leads_to_the_link_that_it_carries(link):
    assert destination(link) == TARGET


@pytest.mark.parametrize("link", ["", "http", "https://httpd.example/http/a%20b?https=1"])
def test_an_ordinary_link_is_unchanged(link):
    assert unwrapped(link) == link


def test_a_link_cannot_hide_its_host_by_carrying_another():
    link = "https://evil.example/?x=https://bank.example/"
    assert unwrapped(link) == "evil.example https://bank.example/"
