"""The parts that pages are made of. Each turns a scene into lines."""
