"""What both ends share: the game, the protocol and the bots. No sockets, files or clocks."""
