"""Why a case is at risk: Shapley values of its attributes, steps and times."""
