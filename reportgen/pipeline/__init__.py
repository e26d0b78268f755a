"""Read the inputs, run the tasks of every analysis, and assemble the results."""
