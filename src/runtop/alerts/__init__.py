"""Rules that judge a run. They read no file and no clock."""
