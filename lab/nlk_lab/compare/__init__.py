"""Whether a new bot is better than an old one."""
