"""The line client, which prints plain sentences and reads typed lines."""
