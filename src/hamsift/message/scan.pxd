cimport cython

cdef Py_ssize_t find(bytes data, Py_ssize_t start, Py_ssize_t end, unsigned char byte) except -1
cdef bint spells(bytes data, Py_ssize_t start, Py_ssize_t end, bytes word) except -1

@cython.final
cdef class ByteSet:
    cdef unsigned char[256] members
    cdef Py_ssize_t skip(self, bytes data, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t find(self, bytes data, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t trim(self, bytes data, Py_ssize_t start, Py_ssize_t end) except -1

@cython.final
cdef class Buffer:
    cdef unsigned char* memory
    cdef Py_ssize_t size, capacity
    cdef unsigned char* room_for(self, Py_ssize_t count) except NULL
    cdef int add_byte(self, unsigned char byte) except -1
    cdef int add(self, bytes data, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int add_name(self, bytes data, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int add_words(self, bytes data, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int add_break(self, unsigned char blank) except -1
    cdef int cut(self, Py_ssize_t size) except -1
    cdef unsigned int checksum(self, Py_ssize_t start) noexcept
    cdef bytes since(self, Py_ssize_t start)
    cdef bytes take(self)

cdef ByteSet BLANKS
