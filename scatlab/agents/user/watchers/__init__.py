"""Code that sees which files an agent opens. It also runs inside other programs, so it imports nothing of scatlab."""
