"""Sentences, languages and figures in what people and models write."""
