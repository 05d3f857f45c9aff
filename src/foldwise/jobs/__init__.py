"""What the Snakemake jobs do."""
