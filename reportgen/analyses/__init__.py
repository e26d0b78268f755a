"""One module for each analysis: its records, its trainings and how their outputs combine."""
