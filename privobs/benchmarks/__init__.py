"""Side-by-side measurements of speed and memory, on webs and databases that they generate."""
