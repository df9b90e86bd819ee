"""The debate, beside the last release and one plain call to the same model."""
