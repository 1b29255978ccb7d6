"""What responses give away: secrets, personal data, error traces, software and host names."""
