"""predict's arguments and reports."""
