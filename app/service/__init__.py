"""What one worker holds for all capabilities: models, the database, the recorder, logs and metrics."""
