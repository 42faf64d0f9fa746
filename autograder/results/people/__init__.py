"""Who is who. Gradebooks, overrides, the policy and the table of people all ask `Directory`."""
