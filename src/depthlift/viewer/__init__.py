"""Pictures, from arrays."""
