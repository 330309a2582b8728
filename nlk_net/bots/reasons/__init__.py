"""Why one move is better than another, as facts that anybody could check on the table.

The analysis says which move is better, and only by a number. `facts.py` has the things that can be
said of a move, `bout.py` works out what each side can force before the bout ends, and `contrast.py`
picks the facts in which two moves differ. The clients put them into words.
"""
