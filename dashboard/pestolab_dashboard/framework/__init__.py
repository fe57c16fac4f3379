"""What makes a page work: its state, its routes, its frame and its background jobs."""
