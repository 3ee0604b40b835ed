"""Decoding, normalising and aligning text; telling loops and refusals."""
