"""The networks and the operators they share. Needs PyTorch."""
