"""What the grader asks of Windows itself. Import these modules only there."""
