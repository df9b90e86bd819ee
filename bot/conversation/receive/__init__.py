"""Takes in what people write: whom it addresses, whether it is within the limits, and later changes to it."""
