"""debug: tests one hypothesis at a time by running code."""
