"""The encoding of a trace and the neural networks that read it."""
