"""What every layer shares: frames, units, errors."""
