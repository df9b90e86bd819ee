"""Circle under load, with a model that answers at once. See docs/scaling.md."""
