"""Prints the key under which ``errata.toml`` corrects the words on standard input."""

import sys

from sphinxext.tfops.registry.errata import key_of

if __name__ == "__main__":
    print(key_of(sys.stdin.read().split()))
