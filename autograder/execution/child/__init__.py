"""What runs inside the student's process. Nothing here is trusted once their code has run."""
