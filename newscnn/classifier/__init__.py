"""Recipes, and the `Classifier` that follows one. This file imports nothing heavy."""
