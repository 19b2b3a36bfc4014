"""Reading the audit log, erasure and retention."""
