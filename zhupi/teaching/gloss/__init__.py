"""Reading handouts for a class: a passage with readings over its new words, and a glossary."""
