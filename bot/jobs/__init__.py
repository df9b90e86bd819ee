"""What runs by the clock: the digest, the weekly question and retention."""
