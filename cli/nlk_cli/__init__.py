"""The `nlk` command. It parses options, joins the other packages' parts, and prints."""
