"""The full-screen client.

A `Presenter` turns news and key presses into a `Scene`. `paint` draws it on a `Canvas`, a plain
grid of cells, so that all of it can be placed to the cell and tested without a terminal. Textual
shows the canvas, and provides the dialogs and the chat line.
"""
