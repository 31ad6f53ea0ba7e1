"""When to knock. Each module here is one strategy part, and its name is a value of the parameter `knocking`."""
