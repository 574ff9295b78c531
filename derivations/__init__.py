"""The chapters, their SymPy steps and their figures."""
