"""One simulated trial, and the keys of each type of outcome in it."""

from reporter.commands.validate.reference_models import simulate

ROWS = simulate(160)[0]
SURVIVAL = 'type = "time_to_event"\nlabel = "death"\nunit = "days"\nstatus = { column = "status", event = 1 }'
COUNT = 'type = "count"\nlabel = "falls"\nexposure = "weeks"'
ORDINAL = 'type = "ordinal"\nlabel = "grade"\nlevels = [0, 1, 2, 3, 4, 5, 6]'
REPEATED = 'type = "repeated"\nfile = "data.csv"\nvisit = "week"\nprimary_visit = 2'


def rows(column, **changes):
    return ROWS.assign(y=ROWS[column]).assign(**changes)
