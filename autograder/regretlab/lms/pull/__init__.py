"""Canvas's API. Only this needs the canvas extra."""
