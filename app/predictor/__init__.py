"""A trace in, a calibrated answer out."""
