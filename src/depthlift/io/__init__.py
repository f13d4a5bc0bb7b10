"""Photos and depth maps, from files and arrays and back."""
