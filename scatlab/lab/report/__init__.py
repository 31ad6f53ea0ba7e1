"""The plots and the page of a run or an experiment."""
