"""How far a fit can be trusted: its uncertainty and its cross-validation."""
