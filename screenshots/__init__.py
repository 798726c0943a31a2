"""The pictures of the README and the manual, and the code that takes them."""
