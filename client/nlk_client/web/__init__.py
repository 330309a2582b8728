"""The gateway, which serves a page and is the host's client for each of its visitors."""
