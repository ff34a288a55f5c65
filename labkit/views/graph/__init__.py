"""Drawing workflows and their runs."""
