/* The product of a few fp32 rows and a matrix of bf16 weights, computed in fp32.
 *
 * Writing a token reads every weight once, so its cost is that of the reading. PyTorch has no product for this
 * pair of types, and widening the weights first takes three times as long. Here they are widened in registers.
 * narrow.py calls this, and does without it where it could not be compiled.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdint.h>

/* A block of 3 rows by 4 outputs has 12 sums, which with its operands fill the 16 registers of AVX2. */
enum { ROWS = 3, OUTPUTS = 4 };
/* The weights of so many outputs stay in the cache while every row passes over them. */
enum { PANEL = 16 };

typedef struct {
    const void *inputs; /* For each 2 * lanes columns of a row, the even ones and then the odd ones. */
    const void *weights;
    float *results;
    Py_ssize_t rows, outputs, columns;
} Product;

/* Defines a function that computes one block, with vectors of LANES numbers. A lane of `pairs` holds two
 * neighbouring weights, and a bf16 is the upper half of an fp32. The prefetch asks for the next block's weights
 * in the order of their addresses, which memory serves fastest.
 */
#define MULTIPLY(NAME, LANES)                                                                       \
    static void NAME(const Product *p, Py_ssize_t row, Py_ssize_t output) {                         \
        typedef float floats __attribute__((vector_size(4 * LANES), aligned(4)));                   \
        typedef uint32_t pairs __attribute__((vector_size(4 * LANES), aligned(2)));                 \
        const Py_ssize_t steps = p->columns / (2 * LANES);                                          \
        const pairs *weights = (const pairs *)p->weights + output * steps;                          \
        const floats *inputs = (const floats *)p->inputs + row * 2 * steps;                         \
        floats sums[OUTPUTS][ROWS] = {0};                                                           \
        for (Py_ssize_t step = 0; step < steps; step++) {                                           \
            _Pragma("GCC unroll 4") for (int o = 0; o < OUTPUTS; o++) {                             \
                if (!row) __builtin_prefetch(weights + OUTPUTS * (steps + step) + o, 0, 2);         \
                const pairs pair = weights[o * steps + step];                                       \
                const floats even = (floats)(pair << 16), odd = (floats)(pair & 0xFFFF0000u);       \
                _Pragma("GCC unroll 3") for (int r = 0; r < ROWS; r++) {                            \
                    sums[o][r] += even * inputs[2 * (r * steps + step)];                            \
                    sums[o][r] += odd * inputs[2 * (r * steps + step) + 1];                         \
                }                                                                                   \
            }                                                                                       \
        }                                                                                           \
        _Pragma("GCC unroll 12") for (int i = 0; i < OUTPUTS * ROWS; i++) {                         \
            const floats sum = sums[i / ROWS][i % ROWS];                                            \
            float total = 0;                                                                        \
            _Pragma("GCC unroll 4") for (int lane = 0; lane < LANES; lane += 4)                     \
                total += (sum[lane] + sum[lane + 1]) + (sum[lane + 2] + sum[lane + 3]);             \
            p->results[(row + i % ROWS) * p->outputs + output + i / ROWS] = total;                  \
        }                                                                                           \
    }

MULTIPLY(multiply_4, 4)
#ifdef __x86_64__
__attribute__((target("avx2,fma"))) MULTIPLY(multiply_8, 8)
__attribute__((target("avx512f"))) MULTIPLY(multiply_16, 16)
#endif

static int most_lanes(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return 16;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 8;
#endif
    return 4;
}

static void multiply(const Product *p, int lanes, int threads) {
    void (*block)(const Product *, Py_ssize_t, Py_ssize_t) = multiply_4;
#ifdef __x86_64__
    if (lanes > 4) block = lanes == 8 ? multiply_8 : multiply_16;
#endif
#pragma omp parallel for num_threads(threads) schedule(static)
    for (Py_ssize_t first = 0; first < p->outputs; first += PANEL)
        for (Py_ssize_t row = 0; row < p->rows; row += ROWS)
            for (Py_ssize_t output = first; output < first + PANEL && output < p->outputs; output += OUTPUTS)
                block(p, row, output);
}

static PyObject *product(PyObject *module, PyObject *arguments) {
    Py_buffer inputs, weights, results;
    Py_ssize_t columns;
    int lanes, threads;
    if (!PyArg_ParseTuple(arguments, "y*y*w*nii", &inputs, &weights, &results, &columns, &lanes, &threads))
        return NULL;
    int fits = (lanes == 4 || lanes == 8 || lanes == 16) && lanes <= most_lanes() && threads > 0;
    fits = fits && columns > 0 && columns % (2 * lanes) == 0;
    if (fits) {
        const Product p = {
            inputs.buf, weights.buf, results.buf, inputs.len / 4 / columns, weights.len / 2 / columns, columns,
        };
        fits = p.rows % ROWS == 0 && p.outputs % OUTPUTS == 0 && results.len == 4 * p.rows * p.outputs;
        if (fits) {
            Py_BEGIN_ALLOW_THREADS
            multiply(&p, lanes, threads);
            Py_END_ALLOW_THREADS
        }
    }
    PyBuffer_Release(&inputs);
    PyBuffer_Release(&weights);
    PyBuffer_Release(&results);
    if (!fits) return PyErr_Format(PyExc_ValueError, "the shapes are not whole blocks");
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"product", product, METH_VARARGS, "product(inputs, weights, results, columns, lanes, threads)"},
    {NULL},
};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "bf16_product", NULL, -1, methods};

PyMODINIT_FUNC PyInit_bf16_product(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddIntConstant(module, "LANES", most_lanes())) Py_CLEAR(module);
    return module;
}
