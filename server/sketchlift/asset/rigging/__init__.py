"""A skeleton and skin weights for a closed mesh. All is in the upright frame, with the longest side 1 long."""
