# What the compiled modules need from CPython and the C compiler.

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)
    unsigned char* PyUnicode_1BYTE_DATA(object text)
    void* PyUnicode_DATA(object text)
    int PyUnicode_KIND(object text)
    int PyUnicode_4BYTE_KIND
    str PyUnicode_FromKindAndData(int kind, const void* data, Py_ssize_t size)

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)
