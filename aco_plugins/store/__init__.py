"""What is kept under results/_store: runs and instances, by key. All studies share it."""
