"""Tasks, their environments and true models, and how a policy is played and checked."""
