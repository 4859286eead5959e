"""Builds the model that ships in the package. `scripts/build-starter` runs it."""
