"""`ship --deploy`: runs the deployment commands that a person has approved."""
