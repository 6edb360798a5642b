"""What each rule does: a module with a function `do`, which takes the job as plain data."""
