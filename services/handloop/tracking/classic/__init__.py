"""How the classic profile follows hands: the thesis's loop."""
