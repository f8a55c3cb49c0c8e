cimport cython

cdef int TRANSPOSE, SUBSTITUTE, INSERT, DELETE, MATCH, LENGTH_SHIFT

@cython.locals(semantic=int, differing=int, mark=double)
cdef double _substitution_cost(int a, int b, bint alike) noexcept

@cython.locals(
    width=Py_ssize_t, i=Py_ssize_t, j=Py_ssize_t, k=Py_ssize_t, cell=Py_ssize_t, back=Py_ssize_t,
    reach=Py_ssize_t, target_had=bint, source_had=cython.uchar[::1],
    a=int, b=int, step=int, balance=cython.longlong,
    best=double, transpose=double, substitute=double, insert=double, delete=double,
)
cpdef fill(
    const int[::1] source, const int[::1] target,
    const int[::1] traits, const long long[::1] fingerprints,
    const int[::1] alike_starts, const unsigned short[::1] alike,
    int[::1] marks, double[::1] costs, int[::1] steps,
)
