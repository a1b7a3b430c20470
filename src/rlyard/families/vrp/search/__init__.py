"""Savings, and ruin and recreate with a policy inside its loop."""
