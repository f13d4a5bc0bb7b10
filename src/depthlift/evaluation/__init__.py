"""Protocols, metrics and published figures."""
