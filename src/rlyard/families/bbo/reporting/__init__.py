"""The parts of the report that only this family has."""
