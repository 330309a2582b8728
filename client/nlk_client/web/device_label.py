"""A few words by which a player can tell their browsers apart in the list of their devices."""

# The first mark that a User-Agent has decides. The order matters, as browsers name their forebears.
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "SamsungBrowser": "Samsung Internet",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "Chrome": "Chrome",
    "CriOS": "Chrome",
    "Safari": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "CrOS": "ChromeOS",
    "Macintosh": "Mac",
    "Linux": "Linux",
}


def device_label(user_agent: str) -> str:
    """Return a label such as "Safari, iPhone". It is made of our own words, never the visitor's."""
    browser = next((name for mark, name in _BROWSERS.items() if mark in user_agent), "Web")
    system = next((name for mark, name in _SYSTEMS.items() if mark in user_agent), None)
    return f"{browser}, {system}" if system else browser
