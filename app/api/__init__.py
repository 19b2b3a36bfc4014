"""What all routes share: keys, limits, auditing and problem documents."""
