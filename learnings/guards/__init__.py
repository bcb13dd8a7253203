"""Guards on the server: who gets which, deciding on them, and counting what they did."""
