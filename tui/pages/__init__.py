"""What fills the screen between the banners and the footer."""
