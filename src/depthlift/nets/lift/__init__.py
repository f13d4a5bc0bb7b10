"""The network of `lift-bicubic`: it corrects interpolated depth."""
