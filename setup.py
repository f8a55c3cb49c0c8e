"""Compiles the scorer's inner loop. Without a C compiler, the same file runs as Python."""

from Cython.Build import cythonize
from setuptools import Extension, setup

(grid,) = cythonize(
    Extension("zhupi.gec.scoring.grid", ["zhupi/gec/scoring/grid.py"]),
    compiler_directives={"annotation_typing": False, "boundscheck": False, "wraparound": False},
)
grid.optional = True
setup(ext_modules=[grid])
