"""From verdicts to scores, pages and gradebooks."""
