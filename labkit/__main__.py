import os
import sys

if __name__ == "__main__":
    # `python -m` puts the current folder first on the path, where a user's `json.py` would be
    # taken for the standard one. This makes the path what it is under the `labkit` command.
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(sys.executable)

    from .cli import main

    sys.exit(main())
