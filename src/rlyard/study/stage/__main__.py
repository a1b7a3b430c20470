"""What `workflow/stage` starts: one stage, or with `serve` the process that stages fork from."""

import sys

from rlyard.study.code.libraries import follow_imports_in_numba
from rlyard.study.code.modules import run_own_code_from_source
from rlyard.study.stage.run import run_stage
from rlyard.study.stage.server import serve

if __name__ == "__main__":
    follow_imports_in_numba()
    run_own_code_from_source()
    sys.exit(serve() if sys.argv[1:] == ["serve"] else run_stage(sys.argv[1:]))
