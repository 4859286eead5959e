cdef struct Look:
    # Not inherited.
    bint is_block, is_undisplayed
    # No child can undo these. What is gone takes up no room either.
    bint is_gone, is_transparent, is_on_picture
    # Inherited, until a child sets its own.
    bint is_invisible, is_tiny, is_right_to_left, overrides_direction
    int colour, background

cdef int UNKNOWN

cdef Look plain_look() noexcept
cdef bint hides(Look* look) noexcept
cdef int apply_style(Look* look, bytes css, Py_ssize_t start, Py_ssize_t end) except -1
cdef int colour(bytes css, Py_ssize_t start, Py_ssize_t end) except -2
