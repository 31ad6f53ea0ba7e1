"""Which cards to keep and draw. Each module here is one part, and its name is a value of `collecting`."""
