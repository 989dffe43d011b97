"""The readers behind `Video`, one for each kind of source."""
