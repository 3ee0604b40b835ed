"""Scores for people: tables for the terminal, CSV, and a self-contained HTML report."""
