"""Strategies, rounding-error bounds and known mistakes, for testing any implementation."""
