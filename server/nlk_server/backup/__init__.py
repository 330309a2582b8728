"""Backups: one file that holds a host's store, its gateway's secret and its certificate.

The running host takes no part. `nlk admin` reads the folder with its own user's rights, so a backup
works alike whether the host is up or down, and no request can make a host write a file.
"""
