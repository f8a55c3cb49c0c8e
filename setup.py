"""Compiles the scorer's inner loop and a matrix product. Without a C compiler, both have slower stand-ins."""

import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

(grid,) = cythonize(
    Extension("zhupi.gec.scoring.grid", ["zhupi/gec/scoring/grid.py"]),
    compiler_directives={"annotation_typing": False, "boundscheck": False, "wraparound": False},
)
grid.optional = True
# On Linux it shares PyTorch's OpenMP threads. Apple's compiler has no OpenMP.
threads = ["-fopenmp"] if sys.platform == "linux" else []
product = Extension(
    "zhupi.models.bf16_product",
    ["zhupi/models/bf16_product.c"],
    extra_compile_args=["-O3", *threads],
    extra_link_args=threads,
    optional=True,
)
setup(ext_modules=[grid, product])
