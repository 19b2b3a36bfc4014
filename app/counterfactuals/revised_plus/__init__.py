"""The method of the REVISED+ paper. Only this package needs torch."""
