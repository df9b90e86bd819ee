"""Model-written, model-labelled dialogues, and the fitting of the scorers to them."""
