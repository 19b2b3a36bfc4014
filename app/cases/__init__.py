"""What becomes of the cases that were asked about: feedback, recalibration and monitoring."""
