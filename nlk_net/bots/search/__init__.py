"""How the hard and expert bots look ahead."""
