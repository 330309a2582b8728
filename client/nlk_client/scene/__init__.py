"""What the screen and the web page share: a session as a scene, and the controls of it."""
