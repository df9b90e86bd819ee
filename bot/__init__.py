"""The running program. It joins `personas`, `storage` and `analysis`; they never import it."""
