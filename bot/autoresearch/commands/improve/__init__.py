"""improve: researches what a kind of customer lacks, ranks improvements, and writes PRDs."""
