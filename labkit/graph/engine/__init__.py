"""Running a workflow: the scheduler, one step, programs, agents and the journal."""
