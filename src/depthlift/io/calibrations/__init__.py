"""Calibration files: our own, and those that other tools write."""
