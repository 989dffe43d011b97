"""How the hybrid profile follows hands: by flow, two networks and a learned judge."""
