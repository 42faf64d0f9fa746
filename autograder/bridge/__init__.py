"""The trusted side of the process boundary, and the formats that both sides share."""
