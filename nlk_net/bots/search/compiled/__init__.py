"""Searches that Numba compiles. Nothing else imports it; `fast.py` is the way here."""
