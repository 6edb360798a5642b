"""The search for SNPs that together separate cases from controls."""
