"""What a law can say, and what that costs."""
