"""One frame, from prepared input to finished result."""
