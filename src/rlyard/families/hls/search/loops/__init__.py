"""Modulo scheduling: a new iteration of the graph begins every `ii` cycles."""
