"""Generated scenes and simulated sensors. Needs PyTorch."""
