"""Line-oriented text, read in three stages.

`lexing` cuts bytes into lines, and each line into a skeleton and its numbers. `reading` works out what a
skeleton means, once, as a template. `following` takes the lines in order and decides steps, series and runs.
"""
