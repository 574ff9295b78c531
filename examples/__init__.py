"""The sample files that the documentation uses. `logitproof examples` copies them out."""
