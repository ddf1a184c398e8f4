"""Annotated corpora and box sets: fetching, reading, auditing and splitting."""
