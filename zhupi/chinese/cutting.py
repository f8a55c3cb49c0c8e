"""jieba's tokenizer, without the cache that it keeps in the temporary folder, where anyone can write."""

from functools import cache
from typing import Any


@cache
def jieba_tokenizer(dictionary: str | None = None) -> Any:
    """Return a tokenizer over the file `dictionary`, or over jieba's own.

    It is private to zhupi, so words that a program adds to jieba's tokenizer change nothing here.
    """
    import jieba

    tokenizer = jieba.Tokenizer(dictionary)
    # `initialize` would trust the shared cache, and is no faster for it.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
