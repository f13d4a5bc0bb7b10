"""Frames with poses, which correct each other's poses and depth."""
