"""What a skeleton means. Nothing here sees a value, or any other line."""
