"""Pasted text on its way in and out. Plain Python, with no Django."""
