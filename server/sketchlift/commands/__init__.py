"""What the command line and Python share: each command turns its settings into a Batch of drawings."""
