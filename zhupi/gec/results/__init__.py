"""What is done with finished corrections, without a model: auditing, taking back and combining them."""
