"""Which events belong to which learning."""
