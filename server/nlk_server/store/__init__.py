"""The store keeps the players and the tables on disk, so that a killed host can go on."""
