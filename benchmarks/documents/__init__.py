"""Questions about documents, put to a real model. The texts and the questions are model-written."""
