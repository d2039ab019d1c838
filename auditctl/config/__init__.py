"""What the caller asks for: the options, the policy and the trusted keys."""
