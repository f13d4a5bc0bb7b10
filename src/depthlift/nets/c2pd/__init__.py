"""C2PD: continuity-constrained pixelwise deformation (Kang et al., AAAI 2025)."""
