"""Interval methods. Start at `evidence.py`, which has what they take and give."""
