"""Runs, the studies that group them, and the ledger that records them."""
