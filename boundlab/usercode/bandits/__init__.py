"""What a user's bandit needs beyond any other code: calling it, and matching its draws."""
