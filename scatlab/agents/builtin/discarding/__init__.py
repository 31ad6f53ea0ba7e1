"""Which card to throw. Each module here is one part, and its name is a value of the parameter `discarding`."""
