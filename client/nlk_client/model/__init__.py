"""The one model that the line client, the screen and the page all present.

A presenter draws the model, and turns a key, a typed line or a tap into a `Command`. It decides
nothing about the game or the table, so a feature that is written here appears in all three.

- `model.Model` follows a session's news, and holds what the player sees.
- `scene.Scene` is what lies on the table now, and what the player is being asked.
- `notices` are what the player is told. They are put into words only when they are shown.
- `actions.ACTIONS` is the table of all that a player can do. `actions.perform` runs a command.
- `dialogs` builds each dialog from the `blocks` that every presenter can draw.
- `coaching.CoachBoard` is a second scene, which stands in front of the table for a review
  or the tutorial.

Nothing that a presenter calls here waits. A command takes effect at once, so keys that arrive
together act in their order. Sending and searching are queued for the model's own tasks.
"""
