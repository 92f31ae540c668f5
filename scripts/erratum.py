"""Prints the key under which ``errata.toml`` corrects the words on standard input."""

import sys

from sphinxext.tfops.registry.errata import key_of

if __name__ == "__main__":
    if not (words := sys.stdin.read().split()):
        sys.exit("no words on standard input; paste them as the source has them")
    print(key_of(words))
