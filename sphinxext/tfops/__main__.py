"""``python -m sphinxext.tfops`` is the ``tfops`` command."""

from sphinxext.tfops.cli import main

raise SystemExit(main())
