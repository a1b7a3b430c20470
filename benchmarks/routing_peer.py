"""PyVRP or HGS on one file, for routing.py: python routing_peer.py SOLVER FILE SECONDS ROUNDING

It prints the routes, the CPU seconds and the peak memory. Reading the file, which for these solvers
includes the distance matrix, is not timed.
"""

import json
import re
import sys
import time
from pathlib import Path


def with_pyvrp(file, seconds, rounding):
    import pyvrp

    data = pyvrp.read(file, round_func={"nearest": "round"}.get(rounding, rounding))
    began = time.process_time()
    result = pyvrp.solve(
        data, stop=lambda _: time.process_time() - began >= seconds, seed=0, collect_stats=False
    )
    spent = time.process_time() - began
    routes = result.best.routes()
    return [[stop.idx + 1 for stop in route if stop.is_client()] for route in routes], spent


def with_hgs(file, seconds, rounding):
    import hygese
    import vrplib

    instance = vrplib.read_instance(file, compute_edge_weights=False)
    x, y = instance["node_coord"].T
    data = {"x_coordinates": x, "y_coordinates": y, "demands": instance["demand"], "depot": 0}
    data["vehicle_capacity"] = instance["capacity"]
    solver = hygese.Solver(hygese.AlgorithmParameters(timeLimit=seconds, seed=0), verbose=False)
    began = time.process_time()  # its own limit is on CPU time too
    routes = solver.solve_cvrp(data, rounding=rounding == "nearest").routes
    return [list(map(int, route)) for route in routes], time.process_time() - began


if __name__ == "__main__":
    name, file, seconds, rounding = sys.argv[1:]
    routes, spent = {"PyVRP": with_pyvrp, "HGS": with_hgs}[name](file, float(seconds), rounding)
    # getrusage would include the parent's peak.
    megabytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
    print(json.dumps({"routes": routes, "seconds": spent, "megabytes": megabytes}))
