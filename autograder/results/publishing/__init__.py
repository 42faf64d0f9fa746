"""Turn stored verdicts and marks into scores, pages and tables, without judging again."""
