"""The `nlk` command. Modules import trio only when their command runs, so help is quick."""
