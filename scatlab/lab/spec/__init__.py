"""What is to be played: tables, and the designs and grids that list them."""
