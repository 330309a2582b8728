"""The full-screen client.

A `Frame` is the model's scene together with what only a screen has, such as the selected button.
`draw.paint` draws it on a `Canvas`, a plain grid of cells, so that all of it can be placed to the
cell and tested without a terminal. Textual shows the canvas, and provides the widgets of the
dialogs and the chat line. `keys.Keyboard` turns keys and clicks into the model's commands.
"""
