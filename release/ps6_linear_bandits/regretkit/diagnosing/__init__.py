"""Say what is wrong with an answer, from the verdicts on its cases."""
