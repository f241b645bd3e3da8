"""Inference for each ensemble member, from the files of a pack.

A member maps texts to features: its logits for every output that it was trained on, followed by any
hidden state that a dropout head or an adapter can use as input.
"""
