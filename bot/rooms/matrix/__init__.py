"""The circle in Matrix. Each persona has an account; one more listens, and posts the notices.

Nothing is imported here, so that set-up and the look for saved accounts need not load the whole circle.
"""
