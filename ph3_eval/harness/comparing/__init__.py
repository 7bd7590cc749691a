"""Running methods by tasks, and reusing what has been run."""
