"""General tools that know nothing of mail or lessons."""
