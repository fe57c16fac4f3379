"""From a sample and a prior to a whole path, and the step at which to stop."""
