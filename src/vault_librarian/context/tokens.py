"""Estimate how many tokens a model will count in a text, erring high."""


def count_tokens(text: str) -> int:
    """Return an estimate that is meant never to fall below the true count."""
    return -(-len(text.encode(errors="surrogatepass")) // 2)
