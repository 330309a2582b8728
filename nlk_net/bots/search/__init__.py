"""How the hard bot looks ahead."""
