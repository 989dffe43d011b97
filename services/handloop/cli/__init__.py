"""The `handloop` command: one file for each subcommand."""
