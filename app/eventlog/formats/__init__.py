"""One reader to a file format. Each gives a Table of text and leaves its meaning to the caller."""
