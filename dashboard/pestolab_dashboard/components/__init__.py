"""What pages are made of: controls, slots and the Plotly renderer."""
