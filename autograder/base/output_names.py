"""What `grade` writes into its output folder."""

RESULTS, GRADES, REPORT, FEEDBACK = "results.json", "grades.csv", "report.html", "feedback"
OUTPUTS = frozenset({RESULTS, GRADES, REPORT, FEEDBACK})


def page_name(grade_id: str) -> str:
    return f"{FEEDBACK}/{grade_id}.html"
