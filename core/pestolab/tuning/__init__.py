"""Choosing the kernel, its shapes, λ, the trend and the noise level by marginal likelihood."""
