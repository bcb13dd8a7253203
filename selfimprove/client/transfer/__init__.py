"""The client's side of `selfimprove import` and `selfimprove export`."""
