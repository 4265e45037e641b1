"""The validate command, with its known answers."""
