"""Drawing a frame on a canvas. `paint` is the way in."""
