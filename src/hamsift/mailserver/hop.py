"""The Received field that a mail server adds to a mail and does not show to its milters."""

# Postfix writes a question mark for each of these in a client's greeting.
_UNSAFE = bytes([*range(ord("!")), *b'<>()\\";@', *range(ord("~") + 1, 256)])
_MADE_SAFE = bytes.maketrans(_UNSAFE, b"?" * len(_UNSAFE))


class Hop:
    """What a milter is told of one SMTP session."""

    def __init__(self) -> None:
        self.server = self.name = self.address = self.greeting = b"unknown"

    def note_client(self, content: bytes) -> None:
        name, _, rest = content.partition(b"\0")
        self.name = b"unknown" if name.startswith(b"[") else name
        self.greeting = self.name
        address = rest[3:].removesuffix(b"\0").removeprefix(b"IPv6:")  # Past family and port.
        self.address = b"IPv6:" + address if b":" in address else address

    def note_greeting(self, content: bytes) -> None:
        self.greeting = content.removesuffix(b"\0").translate(_MADE_SAFE)

    def received(self, recipient: bytes) -> bytes:
        """The parts of the field that features are made from, as Postfix writes them."""
        route = b"from %b (%b [%b]) by %b" % (self.greeting, self.name, self.address, self.server)
        return b"Received: %b%b\r\n" % (route, b" for <%b>" % recipient if recipient else b"")
