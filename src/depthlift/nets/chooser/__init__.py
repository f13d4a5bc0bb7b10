"""The network of `lift`, `lift-fast` and `lift-large`: it chooses among nearby depths."""
