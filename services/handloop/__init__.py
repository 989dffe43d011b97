"""Real-time hand detection and tracking for ordinary cameras."""
