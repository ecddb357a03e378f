"""The page: every job in a browser, on the user's own machine. It computes nothing itself."""
