"""One table of bots, over many repeated deals."""
