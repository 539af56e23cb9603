"""The public estimators and the model folder."""
