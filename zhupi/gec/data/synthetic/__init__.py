"""Making errors in correct text, for `gec.prepare` and for the mixes of `gec.train`."""
