"""Figures as plain descriptions, and their drawing for the browser and for files."""
