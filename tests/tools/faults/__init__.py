"""Real servers under load, and what can go wrong with them. `make faults` runs them."""
