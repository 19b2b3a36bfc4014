"""Fitting, calibrating and measuring the predictor."""
