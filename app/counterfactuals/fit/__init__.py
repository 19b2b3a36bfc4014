"""Fitting the rules, the log's statistics and the VAE, and measuring the results."""
