import sys

from benchmarks.quality.cli import main

sys.exit(main(sys.argv[1:]))
