"""The embedded sample, and the scripts that draw its videos."""
