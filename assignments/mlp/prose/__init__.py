"""What earns the points of the report, the questions and the figures, in French and English."""
