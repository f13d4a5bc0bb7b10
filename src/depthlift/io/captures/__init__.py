"""Whole recordings, as scanning apps and public data sets lay them out. One module each."""
