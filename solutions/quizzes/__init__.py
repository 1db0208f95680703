"""For each assignment, small inputs to ask about, and other code to ask about them on."""
