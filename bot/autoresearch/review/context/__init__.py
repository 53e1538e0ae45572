"""What a model is shown, and its tools."""
