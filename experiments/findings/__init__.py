"""A module for each study, which plays its experiments and fills its page of `templates/` with the figures."""
