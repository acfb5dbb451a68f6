"""Shapes, synthetic drawings, the trainer and the evaluation."""
