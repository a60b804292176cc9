# Nothing is overridden for OpenTofu.
