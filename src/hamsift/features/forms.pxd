from libc.stdint cimport uint32_t, uint64_t

from hamsift.features.tokens cimport Tokens

cdef enum:
    # Every key ends in these two bits, so that none is zero, which marks a free slot in a table.
    KEY_MARK = 3

cdef enum Form:
    WORD, PAIR, WORD_PAIR, STEM, NUMBER, CHUNK, LENGTH, CAPITALS, NUMBERS, FIRST, LAST, WHOLE, FACT
    FORMS = 16

cdef struct Reach:
    Py_ssize_t chars, words, pairs, stems, chunks
    bint marks, summary

# An origin is a token's index, a summary's band or a fact's number, times FORMS, plus the form.
cdef struct Found:
    uint64_t* keys
    uint32_t* origins
    Py_ssize_t size

cdef void add_words(Found* found, Tokens tokens, Py_ssize_t first, uint64_t space, Reach* reach) noexcept
cdef void add_shapes(Found* found, Tokens tokens, Py_ssize_t first, uint64_t space, Reach* reach) noexcept
cdef void add_summary(Found* found, Tokens tokens, Py_ssize_t length) noexcept
cdef str name_of(Tokens tokens, uint32_t origin)
