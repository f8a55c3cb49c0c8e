"""From a tagger's predictions to a row's edits: rounds, rules and guards."""
