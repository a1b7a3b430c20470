"""rlyard solve hls and rlyard.schedule, for users' own graphs."""
