"""Plans that hold their own data, as counts or a published estimate."""

HEAD = '[study]\ntitle = "A test"\n'
ARMS = HEAD + '[arms]\ncontrol = "a"\ntreatment = "b"\n[outcomes.y]\nbetter = "lower"\n'
ESTIMATE = ARMS + 'type = "estimate"\n'
PROPORTION = HEAD + '[outcomes.y]\ntype = "proportion"\n'
COUNTS = ARMS + 'type = "binary"\ncounts = { a = { events = 20, total = 100 }, b = { events = 10, total = 100 } }\n'
NORMAL = ESTIMATE + 'measure = "mean_difference"\nestimate = 6\nse = 3\npriors.p.effect = { mean = 0, sd = 8 }\n'
ONE = PROPORTION + "events = 4\ntotal = 50\n"
