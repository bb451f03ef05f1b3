"""Formulas and rules in the notation of R. Their text is parsed here, and never run as code."""
