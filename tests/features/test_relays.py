import pytest

from hamsift.features.relays import lasting_headers

ENTRY = "from out.shop.example (out.shop.example [203.0.113.5]) by mx.home.example"
EARLIER = "from app (localhost [127.0.0.1]) by out.shop.example with SMTP id 7; 4 Jan 2027"


def route(*fields):
    return [value for _, value in lasting_headers(tuple(("received", field) for field in fields))]


@pytest.mark.parametrize(
    "later",
    [
        "from mx.home.example by store.home.example with LMTP id 9; 4 Jan 2027",
        "from mx.home.example ([198.51.100.2]) by store.home.example with LMTPS id 9",
        "from localhost (localhost [127.0.0.1]) by mx.home.example (Postfix) with ESMTP id 8",
        "from mx (mx [172.20.0.4]) by store ([198.51.100.3]) with ESMTP",
        "from mx (mx [IPv6:fd00::1]) by store with ESMTP",
        "from pop.home.example [198.51.100.2] by laptop with POP3 (fetchmail-6.4)",
        "by 2001:db8::1 with SMTP id 3",
        "(qmail 12 invoked by uid 89)",
    ],
)
def test_hops_at_the_recipients_end_do_not_count(later):
    assert route(later, later, ENTRY, EARLIER) == [ENTRY, EARLIER]


@pytest.mark.parametrize(
    ("field", "lasting"),
    [
        (
            "from a (b [203.0.113.5]) (using TLSv1.3 with cipher X (256/256 bits)) by mx (Postfix) "
            "with ESMTPS id 4F for <ida@home.example>; Mon, 4 Jan 2027",
            "from a (b [203.0.113.5]) by mx for <ida@home.example>",
        ),
        ("from a (b [IPv6:2001:db8::5]) by mx; today", "from a (b [IPv6:2001:db8::5]) by mx"),
        ("from b ([203.0.113.5] helo=a) by mx with esmtp", "from b ([203.0.113.5] helo=a) by mx"),
        ("from [10.0.0.1] (b [203.0.113.5]) by mx", "from [10.0.0.1] (b [203.0.113.5]) by mx"),
        ("from [192.0.2.1] (b [203.0.113.5]) by mx", "from [192.0.2.1] (b [203.0.113.5]) by mx"),
        ("from a (b [203.0.113.5])", "from a (b [203.0.113.5])"),
        ("from by (b [203.0.113.5]) by mx", "from by (b [203.0.113.5]) by mx"),
    ],
)
def test_the_hop_from_the_internet_keeps_its_client_server_and_recipient(field, lasting):
    assert route(field) == [lasting]


def test_other_fields_are_kept_in_order():
    headers = (("to", "ida"), ("received", "by mx"), ("from", "eva"))
    assert lasting_headers(headers) == [("to", "ida"), ("from", "eva")]
