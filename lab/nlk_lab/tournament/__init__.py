"""Many bots at changing tables, with ratings."""
