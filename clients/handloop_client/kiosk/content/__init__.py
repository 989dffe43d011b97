"""What a kiosk shows and says, read from the museum's files."""
