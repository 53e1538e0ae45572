"""The GitHub App: it stores each delivery as a job, and works through the jobs."""
