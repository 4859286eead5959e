# cython: language_level=3, boundscheck=True, infer_types=True
"""Reads Authentication-Results (RFC 8601): what mail servers found when they checked the sender."""

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.decoding import token
from cython.cimports.hamsift.message.scan import Buffer

from hamsift.message.limits import MAX_AUTHENTICATION_RESULTS

_METHODS = cython.declare(tuple, ("spf", "dkim", "dmarc"))


def authentication_results(fields: list[tuple[str, bytes]]) -> tuple[tuple[str, str, str], ...]:
    """The distinct results of a header's fields, newest first: server, method and result."""
    results: list[tuple[str, str, str]] = []
    for name, value in fields:
        if name != "authentication-results":
            continue
        clauses = _clauses(value)
        # Microsoft's servers leave out their name, and start with the first result.
        server = "" if b"=" in clauses[0] else token(clauses[0])
        for clause in clauses:
            versioned_method, _, rest = clause.partition(b"=")
            method = token(versioned_method).partition("/")[0]
            if method in _METHODS and (result := (server, method, token(rest))) not in results:
                results.append(result)
                if len(results) == MAX_AUTHENTICATION_RESULTS:
                    return tuple(results)
    return tuple(results)


@cython.cfunc
def _clauses(value: bytes) -> list[bytes]:
    """Splits at semicolons. Comments and quotes repeat the sender's words, so none there counts."""
    clauses: list[bytes] = []
    clause = Buffer()
    comment_depth: Index = 0
    is_quoted = is_escaped = False
    byte: cython.uchar
    for byte in value:
        if is_escaped or byte == ord("\\"):
            is_escaped = not is_escaped
        elif byte == ord("(") and not is_quoted:
            comment_depth += 1
        elif comment_depth:
            comment_depth -= byte == ord(")")
        elif byte == ord('"'):
            is_quoted = not is_quoted
        elif byte == ord(";") and not is_quoted:
            clauses.append(clause.take())
        else:
            clause.add_byte(byte)
    clauses.append(clause.take())
    return clauses
