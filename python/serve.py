"""The program that bench starts to run users' Python files. See bench_worker/server.py."""

import sys

if __name__ == "__main__":
    if sys.hexversion < 0x030A0000:
        sys.exit("this is Python " + sys.version.split()[0])

    from bench_worker.server import main

    main(sys.argv[1:])
