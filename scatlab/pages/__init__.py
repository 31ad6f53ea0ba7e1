"""How results are shown: HTML pages, the style of charts, and tables in a terminal."""
