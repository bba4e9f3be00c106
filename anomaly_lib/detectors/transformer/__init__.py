"""The Anomaly Transformer (Xu, Wu, Wang and Long, ICLR 2022)."""
