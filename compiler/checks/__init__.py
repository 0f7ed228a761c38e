"""The `checks` block. Each kind of check has a file of its own name."""
