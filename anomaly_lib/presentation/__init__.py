"""Tables, plots and pages. They take arrays and frames, and know no detector."""
