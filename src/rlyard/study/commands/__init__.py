"""What users call: `rlyard init`, `new`, `upgrade` and `play`, and `rlyard.Study`."""
