"""Find files, follow them and hand over bounded blocks of bytes."""
