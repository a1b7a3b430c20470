"""What `workflow/stage` starts: one stage, or with `serve` the process that stages fork from."""

import os
import sys

if __name__ == "__main__":
    # The order of a set of strings follows this seed, which Python reads only as it starts.
    if os.environ.get("PYTHONHASHSEED") != "0":
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})

    from rlyard.study.code.modules import run_own_code_from_source
    from rlyard.study.stage.run import run_stage
    from rlyard.study.stage.server import serve

    run_own_code_from_source()
    sys.exit(serve() if sys.argv[1:] == ["serve"] else run_stage(sys.argv[1:]))
