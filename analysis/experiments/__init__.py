"""The statistics and charts of matched-pair experiments: numbers in, results out."""
