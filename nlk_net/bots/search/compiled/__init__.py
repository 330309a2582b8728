"""The searches that Numba compiles. Use them through a `Search`, which loads them on demand."""
