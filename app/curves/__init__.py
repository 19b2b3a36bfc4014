"""How a prediction and its uncertainty move with one feature: ICE and PDP."""
