"""The claims that `pytest` and `logitproof verify` both run."""
