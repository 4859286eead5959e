# cython: language_level=3, boundscheck=True, infer_types=True
"""Facts about a mail's sender that need no language: what agrees with the domain in From."""

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.features.links import destination, host_at, host_of, link_at, next_link
from pslr import privatesuffix

from hamsift.message import Message

_FAILURES = ("fail", "softfail")
_MOST_LINKS = cython.declare(Index, 40)
# A sender names itself, and puts its own links, near the start or the end of the text.
_TEXT_EDGE = cython.declare(Index, 1000)
_LONGEST_NAME = cython.declare(Index, 200)
_SHORTEST_TELLING_WORD = cython.declare(Index, 4)


def sender_facts(message: Message, authserv_id: str = "") -> list[str]:
    """Short facts such as `name=agrees`. `authserv_id` names the server whose passes count."""
    facts = _authentication_facts(message, authserv_id)
    if any(map(_shows_another_host, message.shown_links)):
        facts.append("link-text=differs")
    name, domain = _mailbox(_field(message, "from"))
    # Whoever forges From can make everything else agree with it.
    if not domain or fails_dmarc(message):
        return facts

    brand = domain.partition(".")[0].replace("-", "")
    text = _edges(message.text)
    facts.append(f"tld={domain.rpartition('.')[2]}")
    facts.append("text=agrees" if _mentions(text, brand) else "text=differs")
    if name:
        facts.append(_name_fact(name, brand))
    if reply_domain := _mailbox(_field(message, "reply-to"))[1]:
        facts.append("reply-to=agrees" if reply_domain == domain else "reply-to=differs")
    if linked := _linked_domains(message.links or _written_links(text)):
        share = "none" if domain not in linked else "all" if len(linked) == 1 else "some"
        facts.append(f"links={share}")
    return facts


def combined(facts: list[str], message: Message) -> list[str]:
    """What agrees, joined with the kind of mail: a friend's reply names no brand, and needn't."""
    agreement = [fact for fact in facts if fact.startswith(("name=", "text=", "links="))]
    if not agreement and _field(message, "from"):  # It is forged, or has no domain.
        agreement = ["text=differs", "name=differs", "links=none"][: 3 if message.links else 2]
    kind = "reply" if _field(message, "in-reply-to") else "linked" if message.links else "plain"
    each = [f"{kind} {fact}" for fact in agreement]
    return [*each, " ".join([kind, *agreement])] if len(agreement) > 1 else each


def sender_address(message: Message) -> str:
    """The address in From, in lower case. A name may imitate one, so the last one counts."""
    address = _field(message, "from").rpartition("<")[2].partition(">")[0].partition("(")[0]
    return address.strip().lower()[:_LONGEST_NAME] if "@" in address else ""


def fails_dmarc(message: Message) -> bool:
    """Whether any server found that the domain in From did not send this mail."""
    for _server, method, result in message.authentication:
        if method == "dmarc" and result == "fail":
            return True
    return False


@cython.cfunc
def _authentication_facts(message: Message, authserv_id: str) -> list[str]:
    """A sender gains nothing by forging a failure, so only a pass needs a trusted server."""
    results: dict[str, str] = {}
    for server, method, result in message.authentication:
        if result in _FAILURES:
            results[method] = result
        elif server and server == authserv_id.lower():
            results.setdefault(method, result)  # The newest: an older one came with the mail.
    return [f"{method}={result}" for method, result in results.items()]


@cython.cfunc
def _field(message: Message, wanted: str) -> str:
    for name, value in message.headers:
        if name == wanted:
            return value
    return ""


@cython.cfunc
def _mailbox(field: str) -> tuple[str, str]:
    """The display name and the domain. A name may imitate an address, so the last one counts."""
    name, bracket, address = field.rpartition("<")
    if not bracket:
        address, _, name = field.partition("(")
    at: Index = address.partition(">")[0].rfind("@")
    domain = _domain(host_at(address, at + 1)) if at >= 0 else ""
    return name[:_LONGEST_NAME].strip('" '), domain


@cython.cfunc
def _domain(host: str) -> str:
    """The part of a host that somebody registered. A numeric address is its own."""
    return host if host.rpartition(".")[2].isdigit() else privatesuffix(host) or host


@cython.cfunc
def _name_fact(name: str, brand: str) -> str:
    """Both a firm's mailing domain and an imitation of it have one of its words in them."""
    if _mentions(name, brand):
        return "name=agrees"
    for word in name.lower().replace("'", "").split():
        if len(word) >= _SHORTEST_TELLING_WORD and word in brand:
            return "name=resembles"
    return "name=differs"


@cython.cfunc
def _edges(text: str) -> str:
    if len(text) <= 2 * _TEXT_EDGE:
        return text
    return f"{text[:_TEXT_EDGE]}\n{text[len(text) - _TEXT_EDGE :]}"


@cython.cfunc
def _mentions(text: str, brand: str) -> cython.bint:
    """Whether some whole words spell the brand, as "Blue Sky" spells `bluesky`."""
    if not brand:
        return False
    initial: cython.Py_UCS4 = brand[0]
    char: cython.Py_UCS4
    previous: cython.Py_UCS4 = " "
    at: Index
    for at, char in enumerate(text):
        # One branch for both tests: either alone is too often true to be predicted.
        is_start: cython.bint = (_small(char) == initial) & (not _is_in_word(previous))
        if is_start and _spells(text, at, brand):
            return True
        previous = char
    return False


@cython.cfunc
def _spells(text: str, at: Index, brand: str) -> cython.bint:
    end = len(text)
    letter: cython.Py_UCS4
    for letter in brand:
        gap_end = min(at + len(" & "), end)
        while at < gap_end and text[at] in " \xa0-.&'’":
            at += 1
        if at == end or _small(text[at]) != letter:
            return False
        at += 1
    return at == end or not _is_in_word(text[at])


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _small(char: cython.Py_UCS4) -> cython.Py_UCS4:
    """Lower case for ASCII letters, in which domains are written. Digits are unchanged."""
    return cython.cast(cython.Py_UCS4, ord(char) | 0x20)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_in_word(char: cython.Py_UCS4) -> cython.bint:
    """Scripts without spaces put their own letters right beside a brand."""
    return (_small(char) >= "a") & (_small(char) <= "z")


@cython.cfunc
def _written_links(text: str) -> tuple[str, ...]:
    links: list[str] = []
    at: Index = 0
    while (at := next_link(text, at)) < len(text):
        link = link_at(text, at)
        links.append(link)
        at += len(link)
    return tuple(links)


@cython.cfunc
def _linked_domains(links: tuple[str, ...]) -> set[str]:
    hosts = {host_of(destination(link)) for link in links[:_MOST_LINKS]}
    return {_domain(host) for host in hosts if host}


def _shows_another_host(shown_link: tuple[str, str]) -> bool:
    text, link = shown_link
    shown, target = host_of(destination(text)), host_of(destination(link))
    # Without a scheme, only a known suffix tells a host from a file name.
    if not shown and "@" not in text:
        shown = host_at(text, 0)
        if not (shown.startswith("www.") or privatesuffix(shown, accept_unknown=False)):
            return False
    return bool(shown and target) and _domain(shown) != _domain(target)
