"""The course's use of `labkit.graph`: the starter, the experiments, the measures and the deliverables."""
