"""The benchmarks that `make bench` runs. docs/performance.md has the methods and the figures."""
