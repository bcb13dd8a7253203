"""`selfimprove run`: run one command and capture its failure."""
