"""The tasks that zhupi offers. The pipeline runner and the server know no others."""

from typing import Any

from zhupi.abduction.spec import CHOOSE, EXPLAIN, FACTS
from zhupi.complexity.spec import COMPLEXITY
from zhupi.gec.spec import CORRECT
from zhupi.steps.spec import TaskSpec

TASKS: tuple[TaskSpec[Any], ...] = (CORRECT, COMPLEXITY, EXPLAIN, CHOOSE, FACTS)
