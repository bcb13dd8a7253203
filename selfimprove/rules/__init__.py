"""A person's own rules, which the reviewer found in what they typed. Private until shared."""
