"""Recipes, losses, the training loop and export. Needs PyTorch."""
