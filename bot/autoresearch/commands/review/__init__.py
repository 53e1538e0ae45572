"""review: runs the gates in the user's own repository."""
