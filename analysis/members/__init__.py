"""Members' own talk on a question: what each line does, and where that leaves the question."""
