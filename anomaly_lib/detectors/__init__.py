"""The detectors, all on the one base class in `base.py`."""
