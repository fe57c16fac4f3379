"""What a user gives: data, noise and options, each checked once."""
