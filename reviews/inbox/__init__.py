"""What waits for a person, and the decisions that they can make."""
