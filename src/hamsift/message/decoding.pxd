cdef bytes decode_body(bytes body, str encoding)
cdef str decode_field(bytes value, str charset, object decode)
cdef str token(bytes value)
cdef dict[bytes, bytes] parameters(bytes value)
