"""MOMNet: the multi-order matching network (arXiv 2511.16361)."""
