"""Simpler detectors, to measure the two methods against."""
