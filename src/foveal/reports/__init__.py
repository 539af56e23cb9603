"""Explanations, pictures and pages, drawn from plain records."""
