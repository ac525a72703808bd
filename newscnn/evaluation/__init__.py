"""Scores, comparisons of recipes, and the HTML report."""
