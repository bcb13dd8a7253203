"""What `selfimprove setup` needs to start a server on this machine and keep it running."""
