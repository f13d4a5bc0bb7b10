"""The public data sets' layouts, and users' folders."""
