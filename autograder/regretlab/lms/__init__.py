"""From Canvas, Moodle and the instructor's lists into the record, and marks and pages back."""
