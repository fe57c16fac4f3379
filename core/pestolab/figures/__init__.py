"""From results to figure descriptions, and from those to Matplotlib."""
