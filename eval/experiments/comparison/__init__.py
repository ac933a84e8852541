"""`rulegym compare`: differences between conditions, with intervals over runs and programs."""
