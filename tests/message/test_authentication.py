import pytest

from hamsift.message.limits import MAX_AUTHENTICATION_RESULTS


@pytest.mark.parametrize(
    ("field", "results"),
    [
        (
            "MX.example 1;\n\tspf=pass smtp.mailfrom=a.example;\n\tDKIM/1 = Fail (bad) header.d=a",
            [("mx.example", "spf", "pass"), ("mx.example", "dkim", "fail")],
        ),
        ('(ours) "mx.example"; (why) dmarc=(so)fail', [("mx.example", "dmarc", "fail")]),
        (
            "spf=none (no record);dmarc=fail action=none",
            [("", "spf", "none"), ("", "dmarc", "fail")],
        ),
        ("mx.example; none", []),
        ("mx.example; x-spam=fail; compauth=fail", []),
        ("mx; arc=pass (i=1 (a\\)); dmarc=pass); spf=none", [("mx", "spf", "none")]),
        ('mx; spf=none smtp.mailfrom="a\\";dmarc=pass ("@b.example', [("mx", "spf", "none")]),
    ],
)
def test_results_are_kept_with_their_server(read, field, results):
    message = read(f"Authentication-Results: {field}\n\nhi")
    assert (list(message.authentication), message.headers) == (results, ())


def test_an_attached_mails_results_are_not_this_mails(read):
    mail = "Content-Type: message/rfc822\n\nAuthentication-Results: mx; dmarc=fail\n\nhi"
    assert read(mail).authentication == ()


def test_a_flood_of_results_keeps_the_newest(read):
    fields = "".join(f"Authentication-Results: mx{n}; dmarc=pass\n" for n in range(1000))
    results = read(f"{fields}\nhi").authentication
    assert (len(results), results[0][0]) == (MAX_AUTHENTICATION_RESULTS, "mx0")
