"""Bytes in, batches of columns out. A parser opens no file and reads no clock."""
