"""What becomes of cases: their stored traces, the worklist, feedback, recalibration and monitoring."""
