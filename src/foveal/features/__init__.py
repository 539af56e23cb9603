"""Columns as features and targets: fitted once, stored as JSON."""
