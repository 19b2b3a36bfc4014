"""Training the processing-time forest: its steps, the fit, its quality and its global SHAP values."""
