"""The examples and scripts that fit the local reader."""
