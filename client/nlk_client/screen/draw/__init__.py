"""Drawing a scene on a canvas. `paint` is the way in."""
