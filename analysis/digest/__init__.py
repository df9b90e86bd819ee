"""What a reader gets: a short note, a full report and a chart."""
