"""Lining depth up with the photo: from a calibration, and from the frame itself."""
