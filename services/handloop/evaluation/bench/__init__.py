"""The measurements of `handloop bench`. Each yields rows of named figures."""

Row = dict[str, float | str]
