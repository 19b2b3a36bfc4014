"""`train` and `evaluate`: they run each capability's fitter, and report on the result."""
