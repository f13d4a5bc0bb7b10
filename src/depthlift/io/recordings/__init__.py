"""Recordings that hold all frames in one container. One module to a format."""
