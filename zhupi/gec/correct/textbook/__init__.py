"""Rules for the errors that textbooks of Chinese list."""

from zhupi.gec.correct.textbook.rulebook import Rule, rule_named, rules

__all__ = ["Rule", "rule_named", "rules"]
