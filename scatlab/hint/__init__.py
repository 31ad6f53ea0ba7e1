"""The Hint: a small learned player, its training, and the advice that it gives."""
