"""What both ends share: the game, the protocol and the bots. Only the folder `io` does I/O."""
