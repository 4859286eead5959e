"""What holds for any bytes at all. The property tests and the fuzzer both check it."""

import msgspec

from hamsift.message import Message, digest, limits, looks_like_mail, read_message

# Pieces that take random input deep into the reader.
FRAGMENTS = [
    *b"\n|\r\n|\n\n| |\t|\0|\xff|\xc3\xa9|\xef\xbb\xbf|:|;|=|\"|'|\\|word|From |>From ".split(b"|"),
    *b"Subject: |To: |[SPAM]|=?utf-8?b?|=?utf-7?q?|+2AA-|?=|Y2Fmw6k=|=C3|=\n".split(b"|"),
    *b"--b\n|--b--\n|--c\n|; charset=|utf-16|gb2312|; name*0*=a''%|; name*=".split(b"|"),
    b"Content-Type: multipart/alternative; boundary=b\n",
    b"Content-Type: multipart/digest; boundary=c\n",
    b"Content-Type: message/rfc822\n",
    b"Content-Type: text/html\n\n",
    b"Content-Type: text/plain",
    b"Content-Type: text/calendar\n\nSUMMARY:",
    *b"; format=flowed|; delsp=yes|euc-jp|\x1b$B|\xad\xa1|\xff\xfe|<a|</a>|<bdo dir=rtl>".split(
        b"|"
    ),
    *b"Authentication-Results: |dmarc=|(|)".split(b"|"),
    b"Content-Disposition: attachment",
    b"Content-Transfer-Encoding: base64\n",
    b"Content-Transfer-Encoding: quoted-printable\n",
    *b"<|>|</|<!--|-->|<p|</p>|<td|<li|<table>|<font|<style>|</style>|&|&#|&#x|&amp|55296".split(
        b"|"
    ),
    *b" href=| style=| class=a| color=| hidden|.a{|}".split(b"|"),
    *b"display:none|font-size:|color:|rgb(|#fff".split(b"|"),
]


def check_reading(mail):
    message = read_message(mail)
    # A store's encoding refuses lone surrogates and fields of the wrong type.
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(message), type=Message) == message
    assert "\0" not in message.text + message.unseen + message.subject
    assert max(len(message.text), len(message.unseen)) <= limits.MAX_TEXT_CHARACTERS
    assert len(set(message.links)) == len(message.links) <= limits.MAX_LINKS
    assert len(digest(mail)) == 32
    assert looks_like_mail(mail) in (True, False)
