"""Has a model write a test for a hypothesis, and draws a conclusion from the runs."""
