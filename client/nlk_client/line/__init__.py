"""The line client: plain sentences out, typed lines in."""
