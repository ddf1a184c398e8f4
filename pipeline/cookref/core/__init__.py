"""Records, files and devices that every other package builds on."""
