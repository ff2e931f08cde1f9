"""Fits boosted trees to rows of float32 (label, weight, measures...) and prints them as JSON."""
import json
import sys

import lightgbm
import numpy

path, width, settings = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
rows = numpy.fromfile(path, dtype=numpy.float32).reshape(-1, width)
data = lightgbm.Dataset(rows[:, 2:].copy(), label=rows[:, 0].copy(), weight=rows[:, 1].copy())
fixed = {"objective": "cross_entropy", "seed": 1, "deterministic": True, "force_col_wise": True, "use_missing": False, "verbose": -1}
booster = lightgbm.train({**fixed, **settings}, data)
json.dump([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]], sys.stdout)
