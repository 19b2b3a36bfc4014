"""`audit verify`: recomputing a recorded answer."""
