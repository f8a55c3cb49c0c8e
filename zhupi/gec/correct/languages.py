"""Old names."""

from zhupi.chinese.languages import has_signs, other_language
from zhupi.gec.records import skipped_warning

__all__ = ["has_signs", "other_language", "skipped_warning"]
