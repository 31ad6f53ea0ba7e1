"""Making a Hint model, and measuring one."""
