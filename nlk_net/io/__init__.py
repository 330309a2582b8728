"""The I/O that both ends need. The rest of `nlk_net` does no I/O, and never imports this folder."""
