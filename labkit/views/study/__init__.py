"""Drawing practice, the assessment, progress and the class."""
