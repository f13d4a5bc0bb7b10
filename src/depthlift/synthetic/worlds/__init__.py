"""Whole places with real furniture, ray traced from any camera. The ground is y = 0; up is -y."""
