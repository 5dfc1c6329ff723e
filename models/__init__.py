"""Classifier weights and their model card."""
