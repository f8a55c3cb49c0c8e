"""Old name."""

from zhupi.gec.data.prepare.synthetic import learn_mistakes as learn_mistakes
