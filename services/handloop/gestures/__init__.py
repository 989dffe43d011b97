"""From tracked hands to a pointer, pinches, zooms, dwell clicks and swipes."""
