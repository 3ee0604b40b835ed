"""The training data: its sources, and the cached lines and pages cut from them."""
