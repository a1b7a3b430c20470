"""What GLEET and RLDE-AFL see, their networks, how these steer, and how they learn."""
