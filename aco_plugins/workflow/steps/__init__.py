"""What each rule does: a module with a function `do`, which takes the job as plain data."""

# Or glibc hands each run's arrays back to the system, and the next run faults them in again.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
