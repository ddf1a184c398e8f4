"""cookref beside the usual tools. `make bench` runs these and writes reports/benchmarks.json."""
