"""Making the built-in reader's models. Needs the `train` extra."""
