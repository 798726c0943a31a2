"""What the keys and the mouse do. Each action reads the scene last drawn and changes the state."""
