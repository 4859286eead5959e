cpdef str destination(str link)
cpdef str unwrapped(str link)
cdef Py_ssize_t next_link(str text, Py_ssize_t start) except -1
cdef str link_at(str text, Py_ssize_t start)
cdef str host_of(str link)
cdef str host_at(str text, Py_ssize_t start)
