"""Reads the YAML that people type into validated settings: the config, personas and experiments."""
