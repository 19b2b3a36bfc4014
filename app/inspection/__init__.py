"""What a log holds, what could be predicted from it, and a first task file for it."""
