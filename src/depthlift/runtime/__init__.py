"""Model cards, weights files and the engines that run them."""
