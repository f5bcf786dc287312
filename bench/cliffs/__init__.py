"""Cases off the usual benchmarks, each beside its GPU peer."""
