"""Whole captures: long, resumable work, on one machine or on a cluster."""
